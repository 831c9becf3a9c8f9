#pragma once

#include "tools/report/summary/rows.hpp"

namespace rankscope::report {

// Adds up the samples by function, line, row and thread.
void summarise_samples(const Tables& tables, const RowMaps& maps, Report& report);

// The functions in which `location` spends more of `row` than the others that run it do, the worst first.
// With no location, those in which all spend it.
std::vector<Share> functions_behind(const Report& report, uint32_t row, uint32_t location);

}  // namespace rankscope::report
