#pragma once

#include <ostream>

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// `top` is the most rows in a table.
void write_text(const Report& report, size_t top, std::ostream& out);
void write_json(const Report& report, std::ostream& out);

}  // namespace rankscope::report
