/* OpenMP before MPI_Init and after MPI_Finalize, and MPI inside a region and inside tasks. */

#include <mpi.h>
#include <omp.h>

#include "tests/support/scenarios.h"

__attribute__((noinline)) static void exchange(int rank, int tag) {
    int value = rank;
    MPI_Sendrecv_replace(&value, 1, MPI_INT, 1 - rank, tag, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    REQUIRE(value == 1 - rank);
}

static void count_threads(void) {
    int threads = 0;
#pragma omp parallel num_threads(2)
    __atomic_add_fetch(&threads, 1, __ATOMIC_RELAXED);
    REQUIRE(threads == 2);
}

int main(int argc, char** argv) {
    int provided = 0;
    int rank = 0;
    count_threads();
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
#pragma omp parallel num_threads(2)
    {
        exchange(rank, omp_get_thread_num());
        if (omp_get_thread_num() == 0) {
#pragma omp task
            exchange(rank, 2);
        }
    }
    MPI_Finalize();
    count_threads();
    return 0;
}
