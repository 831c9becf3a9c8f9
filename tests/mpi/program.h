#pragma once

/* What the test programs share. */

#include <mpi.h>

#include "tests/support/scenarios.h"

static int rank;
static int buffer[4096];

static inline void send_ints(int count, int tag) {
    MPI_Send(buffer, count, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD);
}

static inline void receive_ints(int tag) {
    MPI_Recv(buffer + 2048, 2048, MPI_INT, 1 - rank, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static inline void work(double seconds) {
    for (const double end = MPI_Wtime() + seconds; MPI_Wtime() < end;) {
    }
}

/* The test is then skipped. */
static inline void lacks(const char* what) {
    printf("lacks: %s\n", what);
}

#define MAIN(...)                                                                               \
    int main(int argc, char** argv) {                                                           \
        static const struct Scenario scenarios[] = {__VA_ARGS__};                               \
        int provided = 0;                                                                       \
        const int level = strstr(argv[1], "threads") ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE; \
        MPI_Init_thread(&argc, &argv, level, &provided);                                        \
        REQUIRE(provided >= level);                                                             \
        MPI_Comm_rank(MPI_COMM_WORLD, &rank);                                                   \
        RUN_SCENARIO(scenarios, argv[1]);                                                       \
        return MPI_Finalize();                                                                  \
    }
