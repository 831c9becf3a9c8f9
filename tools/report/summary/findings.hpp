#pragma once

#include "tools/report/summary/rows.hpp"

namespace rankscope::report {

// Puts the largest losses of an otherwise complete report into words, the costliest first.
std::vector<Finding> make_findings(const Tables& tables, const RowMaps& maps, Report& report);

}  // namespace rankscope::report
