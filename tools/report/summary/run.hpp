#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/summary/rows.hpp"

namespace rankscope::report {

// What holds for the run as a whole: its length, its traffic, how it ended, and what is in doubt.
void summarise_run(const Plan& plan, const Tables& tables, const RowMaps& maps, Report& report);

}  // namespace rankscope::report
