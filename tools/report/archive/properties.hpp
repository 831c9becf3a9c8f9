#pragma once

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// Takes in what rankscope's own archive properties say: completeness, notes and the counters' status.
void interpret_properties(Definitions& definitions);

}  // namespace rankscope::report
