#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "writers/totals/totals_file.hpp"

namespace rankscope::report {

// The columns of counts that no report shows. They serve to scale the others, and to evaluate formulas.
struct HiddenCounters {
    // Some terms of an event, in the stretches that were read at both ends, and their time on the PMU there.
    struct Part {
        double sign;
        uint32_t count;
        uint32_t time;
    };
    struct Scaled {
        uint32_t count;
        uint32_t time_enabled;
        uint32_t time_running;
        std::vector<Part> parts;
    };

    std::map<std::string, uint32_t> columns;  // by the name of the metric member
    std::vector<Scaled> scaled;
    uint32_t cpu_time = totals::none;
    // Wall time is the quotient of these two, since only sums can be added up. Absent without formulas.
    uint32_t thread_time = totals::none;
    uint32_t threads = totals::none;
};

}  // namespace rankscope::report
