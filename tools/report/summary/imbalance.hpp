#pragma once

#include "tools/report/summary/sections.hpp"

namespace rankscope::report {

// Totals have no waits to go by, but the spread of a section's time over ranks or a team shows an imbalance.
// Gives those that cost more than `least`.
std::vector<Finding> find_imbalances(const Tables& tables, const RowMaps& maps, const Sections& sections,
                                     const Report& report, double least);

}  // namespace rankscope::report
