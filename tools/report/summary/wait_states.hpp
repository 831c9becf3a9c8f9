#pragma once

#include "tools/report/summary/states.hpp"

namespace rankscope::report {

// Adds up the waits by call site, and finds the code that caused each.
void summarise_waits(const Tables& tables, const RowMaps& maps, const States& states, Report& report);

}  // namespace rankscope::report
