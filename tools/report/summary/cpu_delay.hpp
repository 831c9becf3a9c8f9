#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// What waiting for a CPU has cost the run, whoever had the CPU meanwhile.
struct CpuDelay {
    explicit CpuDelay(const Report& report);

    double cost = 0;  // in wall time
    // Each location's part in it. They add up to 1.
    std::vector<double> parts;
};

}  // namespace rankscope::report
