#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// Fills in the report's files, the one that took longest first.
void summarise_files(const Tables& tables, const RowMaps& maps, Report& report);

}  // namespace rankscope::report
