#pragma once

#include "tools/report/scan/records.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// Fills in the report's two trees of call paths.
void summarise_call_trees(const Tables& tables, Report& report);

}  // namespace rankscope::report
