#pragma once

#include "tools/report/scan/plan.hpp"
#include "tools/report/summary/report.hpp"

namespace rankscope::report {

// From the first return of MPI_Init to the last call of MPI_Finalize, within the stretch that was chosen.
Stretch parallel_phase(const Plan& plan, const Tables& tables);

// Each thread's time by activity during `phase`, and from that POP's multiplicative hybrid model.
void summarise_efficiency(const Plan& plan, const Tables& tables, Stretch phase, Report& report);

}  // namespace rankscope::report
