#pragma once

#include "tools/report/parallel/mpi/interface.hpp"

namespace rankscope::report {

// Loads an MPI that can talk to this process's launcher. Null if there is none.
const MpiCalls* load_mpi();

}  // namespace rankscope::report
