#pragma once

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// Takes in what rankscope's own archive properties say: completeness, notes and the counters' status.
void interpret_properties(Definitions& definitions);

// "MPI" or "OpenMP", if the run used it untraced, with a sentence that says why.
std::map<std::string, std::string> untraced_runtimes(const Definitions& definitions);

}  // namespace rankscope::report
