/* The test builds this twice, with two names for WORK. */

#include <mpi.h>

void WORK(void) {
    for (volatile long step = 0; step < 200000000; ++step) {
    }
}

int run(void) {
    MPI_Barrier(MPI_COMM_WORLD);
    WORK();
    return 0;
}
