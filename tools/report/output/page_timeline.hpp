#pragma once

#include <ostream>

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// The JSON object from which page/timeline.js draws.
void write_page_timeline(const Report& report, std::ostream& out);

}  // namespace rankscope::report
