#pragma once

#include "tools/report/summary/rows.hpp"

namespace rankscope::report {

// Adds up the samples by function, line, row and thread.
void summarise_samples(const Tables& tables, const RowMaps& maps, Report& report);

}  // namespace rankscope::report
