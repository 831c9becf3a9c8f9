/* A little of all that is recorded, for two ranks. With an argument, rank 1 is killed before the end. */

#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "preload/phases/api/rankscope.h"
#include "tests/support/compute.h"

enum { steps = 4 };

static void solve(int rank, omp_lock_t* lock) {
    rankscope_begin("solve");
#pragma omp parallel num_threads(2)
    {
        compute(0.005 + 0.02 * rank);
        omp_set_lock(lock);
        compute(0.001);
        omp_unset_lock(lock);
#pragma omp single
#pragma omp task
        compute(0.001);
    }
    rankscope_end();
}

static void exchange(int rank, MPI_Comm comm) {
    double mine[16] = {0};
    double other[16];
    MPI_Request request;
    MPI_Irecv(other, 16, MPI_DOUBLE, 1 - rank, 0, comm, &request);
    MPI_Send(mine, 16, MPI_DOUBLE, 1 - rank, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Allreduce(mine, other, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void write_results(int rank) {
    FILE* file = fopen(rank == 0 ? "results.0" : "results.1", "w");
    if (file == NULL) MPI_Abort(MPI_COMM_WORLD, 1);
    for (int line = 0; line < 100; ++line) fprintf(file, "%d\n", line);
    fflush(file);
    fsync(fileno(file));
    fclose(file);
}

int main(int argc, char** argv) {
    int level;
    int rank;
    MPI_Comm copy;
    omp_lock_t lock;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    omp_init_lock(&lock);
    for (int step = 0; step < steps; ++step) {
        solve(rank, &lock);
        exchange(rank, copy);
    }
    write_results(rank);
    usleep(20000);
    if (argc > 1 && rank == 1) raise(SIGKILL);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_free(&copy);
    MPI_Finalize();
    return 0;
}
