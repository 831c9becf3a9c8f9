// Causes known numbers of page faults and context switches in known places.

#include <mpi.h>
#include <omp.h>
#include <sys/mman.h>

#include <cstring>

#include "tests/counters/ordinary_user.hpp"
#include "tests/support/compute.h"
#include "tests/support/scenarios.h"
#include "tools/counters/known_loops.hpp"

using rankscope::tools::cause_switches;

static int rank;

// In one mapping: threads that each make many would sleep on the kernel's lock, and so cause switches.
static void with_fresh_pages(int pages, void (*touch)(void*, size_t)) {
    const size_t size = static_cast<size_t>(pages) * getpagesize();
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, size, MADV_NOHUGEPAGE);
    touch(memory, size);
    munmap(memory, size);
}

static void touch_fresh_pages(int pages) {
    with_fresh_pages(pages, [](void* memory, size_t size) {
        for (size_t offset = 0; offset < size; offset += getpagesize())
            static_cast<volatile char*>(memory)[offset] = 1;
    });
}

// The second line's are in the C library. The pauses let the companion keep up on a busy machine.
static void faults_in_two_lines() {
    for (int round = 0; round < 40; ++round) {
        usleep(2000);
        touch_fresh_pages(750);
        usleep(2000);
        with_fresh_pages(250, [](void* memory, size_t size) {
            std::memset(memory, 1, size);
            asm volatile("" : : : "memory");  // or it would be a tail call
        });
    }
}

// Thread t of rank r has the share 2r + t + 1.
static void three_regions() {
#pragma omp parallel num_threads(2)
    touch_fresh_pages(500 * (2 * rank + omp_get_thread_num() + 1));
#pragma omp parallel num_threads(2)
    cause_switches(100 * (2 * rank + omp_get_thread_num() + 1));
#pragma omp parallel num_threads(2)
    {
        compute(0.03);
        usleep(100000);
    }
}

// Enough to fill the journal's window several times over.
static void many_calls() {
    for (int round = 0; round < 2; ++round) {
        const int calls = round == 0 ? 10 : 150000;
        MPI_Barrier(MPI_COMM_SELF);
        for (int call = 0; call < calls; ++call) MPI_Bcast(&rank, 1, MPI_INT, 0, MPI_COMM_SELF);
    }
    MPI_Barrier(MPI_COMM_SELF);
}

static void short_steps() {
    for (int step = 0; step < 40; ++step) {
        compute(0.001);
        MPI_Barrier(MPI_COMM_SELF);
    }
}

static void large_team() {
#pragma omp parallel num_threads(24)
    compute(0.0001);
}

int main(int argc, char** argv) {
    static const Scenario scenarios[] = {SCENARIO(three_regions), SCENARIO(many_calls), SCENARIO(short_steps),
                                         SCENARIO(large_team), SCENARIO(faults_in_two_lines)};
    if (argc > 2) become_ordinary_user();
    int provided;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    return 0;
}
