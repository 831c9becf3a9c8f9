#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// For each location, the report's row for each of its own.
using RowMaps = std::vector<std::vector<uint32_t>>;

// Adds up the locations' totals: rows, regions, threads, counters, messages, and how the run ended.
RowMaps summarise_profile(const Plan& plan, const Tables& tables, Report& report);

}  // namespace rankscope::report
