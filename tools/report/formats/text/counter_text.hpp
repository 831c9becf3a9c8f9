#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

// The counters' totals, the formulas' values for the run and for the `top` rows with most time of their own,
// and how far each counter can be trusted.
void write_counters(const Report& report, size_t top, Terminal& terminal);

// The `top` lines with most of the event that samples were taken on.
void write_event_lines(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
