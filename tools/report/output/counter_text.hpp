#pragma once

#include "tools/report/output/terminal.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// The counters' totals, the formulas' values for the run and for the `top` rows with most time of their own,
// and how far each counter can be trusted.
void write_counters(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
