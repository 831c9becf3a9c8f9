/* Causes known numbers of page faults and context switches in known places. */

#include <linux/capability.h>
#include <mpi.h>
#include <omp.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static int rank;

static void fault(int pages) {
    const size_t size = (size_t)pages * getpagesize();
    char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t offset = 0; offset < size; offset += getpagesize()) ((volatile char*)memory)[offset] = 1;
    munmap(memory, size);
}

static long switches(void) {
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

/* A busy machine adds switches of its own, so the scheduler's count decides when there are enough. */
static void yield(int times) {
    for (const long end = switches() + times; switches() < end;) usleep(20);
}

static void compute(double seconds) {
    struct timespec start, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    do {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((double)(now.tv_sec - start.tv_sec) + 1e-9 * (double)(now.tv_nsec - start.tv_nsec) < seconds);
}

/* Thread t of rank r has the share 2r + t + 1. */
static void three_regions(void) {
#pragma omp parallel num_threads(2)
    fault(500 * (2 * rank + omp_get_thread_num() + 1));
#pragma omp parallel num_threads(2)
    yield(100 * (2 * rank + omp_get_thread_num() + 1));
#pragma omp parallel num_threads(2)
    {
        compute(0.03);
        usleep(100000);
    }
}

/* Enough to fill the journal's window several times over. */
static void many_calls(void) {
    for (int round = 0; round < 2; ++round) {
        const int calls = round == 0 ? 10 : 150000;
        MPI_Barrier(MPI_COMM_SELF);
        for (int call = 0; call < calls; ++call) MPI_Bcast(&rank, 1, MPI_INT, 0, MPI_COMM_SELF);
    }
    MPI_Barrier(MPI_COMM_SELF);
}

static void short_steps(void) {
    for (int step = 0; step < 40; ++step) {
        compute(0.001);
        MPI_Barrier(MPI_COMM_SELF);
    }
}

static void large_team(void) {
#pragma omp parallel num_threads(24)
    compute(0.0001);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(three_regions), SCENARIO(many_calls),
                                                SCENARIO(short_steps), SCENARIO(large_team)};
    if (argc > 2) { /* To perf, a process without capabilities is an ordinary user's. */
        struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
        struct __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {{0}};
        REQUIRE(syscall(SYS_capset, &header, none) == 0);
    }
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
