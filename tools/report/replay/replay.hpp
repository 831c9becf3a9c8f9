#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/replay/scenario.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// One pass through the calls carries this many scenarios at the cost of one.
inline constexpr size_t scenarios_per_pass = 8;

// Goes through the master threads' MPI calls again, each ending only once what it depends on has happened.
// Gives the seconds that `focus` takes in each scenario. Memory does not depend on the length of the run.
std::vector<double> replay(const Plan& plan, const Tables& tables, const RowMaps& maps, TimeSpan focus,
                           std::span<const Scenario> scenarios);

}  // namespace rankscope::report
