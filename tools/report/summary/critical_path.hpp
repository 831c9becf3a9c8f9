#pragma once

#include "tools/report/summary/states.hpp"

namespace rankscope::report {

// The path runs backwards from the rank that ends last, and at the end of each wait crosses to the location
// that was awaited. So it holds no waiting, and only what lies on it can shorten the run.
struct CriticalPath {
    CriticalPath(const Plan& plan, const Tables& tables, Stretch phase);

    std::vector<Ticks> time;         // by location
    std::vector<uint32_t> location;  // by instant; none outside the phase
};

void summarise_critical_path(const Plan& plan, const CriticalPath& path, const States& states,
                             Report& report);

}  // namespace rankscope::report
