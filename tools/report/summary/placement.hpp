#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// The time lost by waiting for a CPU: to the job's own threads where they outnumber their CPUs, and to other
// work. What is no finding may become a note.
std::vector<Finding> judge_placement(Report& report);

}  // namespace rankscope::report
