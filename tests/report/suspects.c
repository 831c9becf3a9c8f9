/* Programs in which some code is to blame for a wait, and other code only looks so. */
#include <mpi.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

enum { rounds = 10 };
static int rank;
static int token;

/* Each has its own copy of the loop, so that samples fall in it. */
#define WORK(name)                                                               \
    static void name(double seconds) {                                           \
        for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) { \
            for (int step = 0; step < 20000; ++step) __asm__ volatile("");       \
        }                                                                        \
    }
WORK(common)
WORK(surplus)

static void send(int to) {
    MPI_Send(&token, 1, MPI_INT, to, 0, MPI_COMM_WORLD);
}

static void receive(int from) {
    MPI_Recv(&token, 1, MPI_INT, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void different_calls(void) {
    for (int round = 0; round < rounds; ++round) {
        common(0.02);
        if (rank == 0) {
            surplus(0.02);
            send(1);
            receive(1);
        } else {
            receive(0);
            send(0);
        }
    }
}

static void different_order(void) {
    for (int round = 0; round < rounds; ++round) {
        if (rank == 0) common(0.02), surplus(0.02);
        send(MPI_PROC_NULL);
        if (rank == 1) common(0.02);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void one_sleeps(void) {
    for (int round = 0; round < rounds; ++round) {
        common(rank == 0 ? 0.011 : 0.01);
        if (rank == 0) usleep(40000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

static void balanced(void) {
    for (int round = 0; round < 5 * rounds; ++round) {
        common(0.006);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

/* Rank 0 has nothing to do but wait, and rank 1 needs no CPU. */
static void idle_partner(void) {
    for (int round = 0; round < 2; ++round) {
        if (rank == 1) usleep(400000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(different_calls), SCENARIO(different_order),
                                         SCENARIO(one_sleeps), SCENARIO(balanced), SCENARIO(idle_partner)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
