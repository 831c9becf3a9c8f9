#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

// What bounds the `top` costliest pieces of computation, each with its figures and advice.
void write_verdicts(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
