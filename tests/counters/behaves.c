// Tells the simulated PMU what it is doing, and so has counts that differ from stretch to stretch.
//
//   behaves STEPS MICROSECONDS STRETCH...
//
// Each step runs up to six stretches, each followed by a call from a line of its own. A stretch is
// BEHAVIOUR[/BEHAVIOUR OF RANK 1[/ITS TIME IN PERCENT]], and a leading p makes it a parallel region,
// within a named phase.
// MPI and all else have the behaviour 0.

#include <dlfcn.h>
#include <mpi.h>
#include <rankscope.h>
#include <stdlib.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

static void (*behave)(unsigned);
static double seconds;
static int rank;

static void work(long behaviour, double length) {
    behave((unsigned)behaviour);
    compute(length);
    behave(0);
}

static void stretch(char* text) {
    const int is_parallel = *text == 'p';
    long behaviour = strtol(text + is_parallel, &text, 10);
    double length = seconds;
    if (rank == 1 && *text == '/') behaviour = strtol(text + 1, &text, 10);
    if (rank == 1 && *text == '/') length *= strtod(text + 1, NULL) / 100;
    if (!is_parallel) {
        work(behaviour, length);
        return;
    }
    rankscope_begin("solver");
#pragma omp parallel num_threads(2)
    work(behaviour, length);
    rankscope_end();
}

// MPI_Reduce_local spends as long inside MPI as this does.
static void spin_in_mpi(void* in, void* out, int* count, MPI_Datatype* type) {
    (void)in, (void)out, (void)count, (void)type;
    compute(seconds);
}

int main(int argc, char** argv) {
    *(void**)&behave = dlsym(RTLD_DEFAULT, "simulated_behaviour");
    REQUIRE(behave != NULL && argc > 3);
    int value = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &value);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Op spinning;
    MPI_Op_create(spin_in_mpi, 1, &spinning);
    seconds = strtod(argv[2], NULL) / 1e6;
    for (long step = strtol(argv[1], NULL, 10); step > 0; --step) {
        MPI_Reduce_local(&rank, &value, 1, MPI_INT, spinning);
        stretch(argv[3]);
        MPI_Barrier(MPI_COMM_SELF);
        if (argc > 4) stretch(argv[4]), MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_SELF);
        if (argc > 5) stretch(argv[5]), MPI_Allreduce(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
        if (argc > 6) stretch(argv[6]), MPI_Scan(&rank, &value, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
        if (argc > 7) stretch(argv[7]), MPI_Alltoall(&rank, 1, MPI_INT, &value, 1, MPI_INT, MPI_COMM_SELF);
        if (argc > 8) stretch(argv[8]), MPI_Allgather(&rank, 1, MPI_INT, &value, 1, MPI_INT, MPI_COMM_SELF);
    }
    MPI_Finalize();
    return 0;
}
