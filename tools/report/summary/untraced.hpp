#pragma once

#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// Takes out the figures and findings that would hold only if both MPI and OpenMP had been traced.
void withhold_untraced(Report& report);

}  // namespace rankscope::report
