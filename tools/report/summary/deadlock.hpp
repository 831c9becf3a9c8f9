#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// If the archive tells of a deadlock, that becomes the first of the findings.
void put_deadlock_first(Report& report);

}  // namespace rankscope::report
