#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

// What bounds the `top` costliest pieces of computation, each with its figures and advice.
void write_verdicts(const Report& report, size_t top, Terminal& terminal);

// The same in a few lines, of those that have a bound or a slow rank.
void write_main_verdicts(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
