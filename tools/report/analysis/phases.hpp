#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

// The phases that the program has named.
namespace rankscope::report {

// Needs the report's rows, efficiency and samples.
void summarise_phases(const Plan& plan, const Tables& tables, const RowMaps& maps, Report& report);

// Says of each finding in which phase it lies, and in which its cause does.
void locate_findings(const Tables& tables, const RowMaps& maps, Report& report);

}  // namespace rankscope::report
