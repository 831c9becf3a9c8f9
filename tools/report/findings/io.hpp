#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// One finding for each function of the program whose POSIX and stdio calls cost more than `least`.
std::vector<Finding> find_slow_io(const Tables& tables, const RowMaps& maps, const Report& report,
                                  double least);

}  // namespace rankscope::report
