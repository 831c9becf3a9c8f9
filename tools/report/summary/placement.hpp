#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// A finding if threads that share cores lost time to each other. If threads that have cores of their own
// were kept waiting, that becomes a note.
std::optional<Finding> judge_placement(Report& report);

}  // namespace rankscope::report
