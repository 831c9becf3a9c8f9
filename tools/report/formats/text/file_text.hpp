#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/terminal/terminal.hpp"

namespace rankscope::report {

// The `top` files that took longest.
void write_files(const Report& report, size_t top, Terminal& terminal);

}  // namespace rankscope::report
