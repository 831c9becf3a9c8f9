#pragma once

#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// Many codes make their MPI calls through wrappers of their own, so one line stands for many purposes.
// For each site of a call, this gives the callers that tell its path from others to the same line.
std::map<uint32_t, std::vector<Place>> distinguishing_callers(const Definitions& definitions,
                                                              const Tables& tables);

}  // namespace rankscope::report
