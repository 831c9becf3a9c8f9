#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// The computation in one parallel region, one phase or one stretch between calls. MPI's and OpenMP's own
// time, with all its spinning, is left out.
struct Subject {
    struct Sums {
        uint32_t threads = 0;
        uint64_t visits = 0;
        double time = 0;
        Counts counts;
    };

    std::string name;
    Sums all{};
    std::map<uint32_t, Sums> by_rank{};
};

// The costliest first, and none that takes under a hundredth of all computation.
std::vector<Subject> costliest_subjects(const Tables& tables, const RowMaps& maps, const Report& report);

}  // namespace rankscope::report
