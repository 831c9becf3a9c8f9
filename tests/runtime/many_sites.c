/* many_sites paths|communicators COUNT: makes a barrier from that many call paths on each OpenMP thread,
 * twice, or on that many communicators. Prints its peak memory in KiB. */

#include <mpi.h>
#include <sys/resource.h>

#include "tests/support/scenarios.h"

static int count;

/* Each digit of `path` in base 4 chooses a call site. */
__attribute__((noinline)) static void descend(int path, int levels, MPI_Comm comm) {
#define CASE(digit)                          \
    case digit:                              \
        descend(path / 4, levels - 1, comm); \
        __asm__ volatile("# " #digit);       \
        return;
    if (levels > 0) {
        /* NOLINTBEGIN(bugprone-branch-clone,bugprone-switch-missing-default-case) */
        switch (path % 4) {
            CASE(0)
            CASE(1)
            CASE(2)
            CASE(3)
        }
        /* NOLINTEND(bugprone-branch-clone,bugprone-switch-missing-default-case) */
    }
    MPI_Barrier(comm);
    __asm__ volatile("");
}

static void paths(void) {
#pragma omp parallel
    {
        MPI_Comm comm;
#pragma omp critical
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        for (int call = 0; call < 2 * count; ++call) descend(call % count, 9, comm);
    }
}

static void communicators(void) {
    for (int index = 0; index < count; ++index) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Sendrecv_replace(&index, 1, MPI_INT, 0, 0, 0, 0, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(paths), SCENARIO(communicators)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    count = atoi(argv[2]);
    RUN_SCENARIO(scenarios, argv[1]);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld\n", usage.ru_maxrss);
    return MPI_Finalize();
}
