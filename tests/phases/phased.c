/* Names its phases with rankscope.h, ROCTx and MPI_Pcontrol, rightly and wrongly. */

#include <mpi.h>
#include <omp.h>
#include <pthread.h>
#include <rankscope.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

int roctxRangePushA(const char* name);
int roctxRangePop(void);
uint64_t roctxRangeStartA(const char* name);
void roctxRangeStop(uint64_t id);
extern int roctx_calls;

static int rank;

#define WORK(name)                                                                  \
    __attribute__((noinline)) static void name(double seconds) {                    \
        for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;)      \
            for (int step = 0; step < 200000; ++step) __asm__ volatile("# " #name); \
    }
WORK(assemble)
WORK(iterate)

__attribute__((noinline)) static void exchange(int bytes) {
    static char out[64];
    static char in[64];
    MPI_Sendrecv(out, bytes, MPI_CHAR, 1 - rank, 0, in, bytes, MPI_CHAR, 1 - rank, 0, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
}

/* Both phases call MPI by the same path. Only the solver is imbalanced. */
static void steps(void) {
    const char* const names[] = {"assembly", "solver"};
    for (int step = 0; step < 5; ++step) {
        rankscope_begin("step");
        for (volatile int part = 0; part < 2; ++part) {
            rankscope_begin(names[part]);
            part == 0 ? assemble(0.02) : iterate(rank == 1 ? 0.07 : 0.01);
            exchange(part == 0 ? 8 : 64);
            rankscope_end();
        }
        rankscope_end();
    }
}

/* One parallel region serves two phases. */
static void teams(void) {
    const char* const names[] = {"even", "uneven"};
    for (volatile int part = 0; part < 2; ++part) {
        rankscope_begin(names[part]);
#pragma omp parallel num_threads(2)
        {
            rankscope_begin("each thread");
            usleep(part == 1 && omp_get_thread_num() == 1 ? 200000 : 20000);
            rankscope_end();
        }
        rankscope_end();
    }
}

static void across_constructs(void) {
    rankscope_begin("ends inside");
#pragma omp parallel num_threads(2)
    {
#pragma omp master
        rankscope_end();
#pragma omp single nowait
        usleep(100);
        rankscope_begin("over a barrier");
#pragma omp barrier
        usleep(20000);
        rankscope_end();
#pragma omp master
        rankscope_begin("begins inside");
    }
    rankscope_end();
    MPI_Barrier(MPI_COMM_WORLD);
}

static void unbalanced(void) {
    rankscope_end();
    rankscope_begin("whole");
    rankscope_begin("whole");
    MPI_Barrier(MPI_COMM_WORLD);
    rankscope_end();
    rankscope_end();
    for (int depth = 0; depth < 1000; ++depth) rankscope_begin(depth % 2 ? "ping" : "pong");
    usleep(20000);
    for (int depth = 0; depth < 1000; ++depth) rankscope_end();
    rankscope_begin("forgotten");
}

static void* end_range(void* id) {
    roctxRangeStop(*(uint64_t*)id);
    rankscope_begin("left open");
    return NULL;
}

static void overlapping(void) {
    const uint64_t first = roctxRangeStartA("first");
    REQUIRE(roctxRangePushA("pushed") == 0);
    rankscope_begin("own");
    usleep(20000);
    roctxRangeStop(first);
    usleep(20000);
    REQUIRE(roctxRangePop() == 0);
    usleep(20000);
    rankscope_end();

    uint64_t handed_over = roctxRangeStartA("handed over");
    pthread_t thread;
    pthread_create(&thread, NULL, end_range, &handed_over);
    pthread_join(thread, NULL);
    rankscope_begin("a"), rankscope_end();
    usleep(200000);
    REQUIRE(roctx_calls == 6);
}

static void many_names(void) {
    rankscope_begin("all");
    for (int number = 0; number < 1000000; ++number) {
        char name[32];
        snprintf(name, sizeof name, "step %d", number);
        rankscope_begin(name);
        rankscope_end();
    }
    rankscope_end();
}

static void odd_names(void) {
    static char long_name[100000];
    memset(long_name, 'x', sizeof long_name - 1);
    const char* const names[] = {"say \"a\\b\"", "</script><b>&", "bad \xff\xc3", "two\nlines\033[0m",
                                 "Größe",        "=1+1",          "MPI_Barrier",  "",
                                 NULL,           long_name};
    for (size_t index = 0; index < sizeof names / sizeof *names; ++index) {
        rankscope_begin(names[index]);
        MPI_Barrier(MPI_COMM_WORLD);
        rankscope_end();
    }
}

static void pcontrol(void) {
    MPI_Pcontrol(1, "outer");
    MPI_Pcontrol(1, "inner");
    MPI_Pcontrol(0, "an event");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(-1, "outer");
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Pcontrol(-1, "inner");
}

static void paused(void) {
    rankscope_begin("quiet");
    MPI_Pcontrol(0);
    exchange(8);
    usleep(50000);
    MPI_Pcontrol(1);
    rankscope_end();
}

static void killed(void) {
    rankscope_begin("doomed");
    MPI_Barrier(MPI_COMM_WORLD);
    rankscope_begin("inner");
    raise(SIGKILL);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(steps),       SCENARIO(teams),      SCENARIO(across_constructs), SCENARIO(unbalanced),
        SCENARIO(overlapping), SCENARIO(many_names), SCENARIO(odd_names),         SCENARIO(pcontrol),
        SCENARIO(paused),      SCENARIO(killed)};
    rankscope_begin("start-up");
    MPI_Init(&argc, &argv);
    rankscope_end();
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
