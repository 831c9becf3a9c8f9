#pragma once

#include "tools/report/parallel/executor.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// Reads every location's events, once and independently of all others, into the tables.
void scan(const Plan& plan, Tables& tables, const Executor& executor);

}  // namespace rankscope::report
