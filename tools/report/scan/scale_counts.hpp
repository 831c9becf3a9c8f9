#pragma once

#include <span>

#include "tools/report/model/location_totals.hpp"

namespace rankscope::report {

// Corrects one location's counts, which lie row after row, for turns on the PMU that were missed and for
// boundaries that were not read. Also gives each row the time that formulas need.
void scale_counts(const Definitions& definitions, std::span<const RowTotals> rows, std::span<double> counts);

}  // namespace rankscope::report
