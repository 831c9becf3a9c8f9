#pragma once

#include "tools/report/output/terminal.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// The formulas' values for the run, and for the `top` rows with most time of their own.
void write_derived_metrics(const Report& report, size_t top, Terminal& terminal);

// What each counter is, how it was read, and how far it can be trusted.
void write_counter_definitions(const Definitions& definitions, Terminal& terminal);

}  // namespace rankscope::report
