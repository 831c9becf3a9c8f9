#pragma once

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// Takes in what a rankscope archive says of its counters and formulas. Throws nlohmann::json::exception.
void interpret_counter_entries(Definitions& definitions);

}  // namespace rankscope::report
