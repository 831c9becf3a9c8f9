#pragma once

#include "tools/report/model/report.hpp"

namespace rankscope::report {

// The figures that `rankscope ceilings` left in a run's directory, or in the one above it.
class MeasuredCeilings {
public:
    // A file that is absent, damaged, of another CPU, or of too few CPUs for the run's `threads` gives no
    // ceilings, and a note that says so.
    MeasuredCeilings(const Definitions& definitions, uint32_t threads);

    // For one of `threads` that work at the same time, spread over all the run's hosts.
    std::optional<Ceilings> for_one_of(uint32_t threads) const;
    const std::string& note() const { return note_; }

private:
    void read(const std::string& path, const std::string& cpu, uint32_t threads);
    uint64_t on_a_host(uint32_t threads) const;

    size_t hosts_;
    std::optional<Ceilings> alone_;
    Ceilings together_;
    std::string note_;
};

}  // namespace rankscope::report
