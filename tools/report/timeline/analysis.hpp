#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// A finished report, with the events from which it was made.
struct Analysis {
    const Report& report;
    const Plan& plan;
    const Tables& tables;
    const RowMaps& maps;
    unsigned threads;     // as the user chose, or 0
    std::string scratch;  // a directory
};

}  // namespace rankscope::report
