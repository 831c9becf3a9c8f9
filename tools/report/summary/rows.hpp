#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// For each location, the report's row for each of its own.
using RowMaps = std::vector<std::vector<uint32_t>>;

// Names the locations' rows, and adds them up by row, call site, region and thread.
RowMaps summarise_rows(const Tables& tables, Report& report);

}  // namespace rankscope::report
