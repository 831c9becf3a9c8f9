#pragma once

#include "tools/report/exchange/crew.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// Reads every location's events, once and independently of all others, into the tables.
void scan(const Plan& plan, Tables& tables, const Crew& crew);

}  // namespace rankscope::report
