#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// Adds the counts of locations that hold only metrics to the run's, which must have those of its threads.
// Then says of each counter without a value why it has none.
void summarise_counters(const Plan& plan, Report& report);

}  // namespace rankscope::report
