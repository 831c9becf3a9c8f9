#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// Puts the largest losses of an otherwise complete report into words, the costliest first.
std::vector<Finding> make_findings(Report& report);

}  // namespace rankscope::report
