#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

// The `top` longest of the phases that the program has named, if it has any.
void write_phases(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
