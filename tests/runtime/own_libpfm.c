/* Has a libpfm4 of its own, linked statically and exported, as programs that bundle PAPI do. */

#include <mpi.h>
#include <perfmon/pfmlib.h>

#include "tests/support/scenarios.h"

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    REQUIRE(pfm_initialize() == PFM_SUCCESS && pfm_find_event("PERF_COUNT_SW_TASK_CLOCK") >= 0);
    pfm_terminate();
    return MPI_Finalize();
}
