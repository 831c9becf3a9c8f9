/* Rank 0 waits for rank 1 in MPI, and then in each rank thread 0 waits for thread 1. */

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int round = 0; round < 2; ++round) {
        if (rank == 1) usleep(200000);
        MPI_Barrier(MPI_COMM_WORLD);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1) usleep(60000);
    }
    return MPI_Finalize();
}
