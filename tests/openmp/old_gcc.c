/* The calls that GCC made before version 4.9, and the nest locks of those before 4.4. */

#include <stdbool.h>

#include "tests/support/scenarios.h"

void GOMP_parallel_start(void (*body)(void*), void* data, unsigned threads);
void GOMP_parallel_loop_dynamic_start(void (*body)(void*), void* data, unsigned threads, long start, long end,
                                      long step, long chunk);
void GOMP_parallel_end(void);
bool GOMP_loop_dynamic_next(long* start, long* end);
void GOMP_loop_end_nowait(void);

struct OldNestLock {
    int owner;
    int depth;
    long beyond;
};
void old_set_nest_lock(struct OldNestLock* lock);
__asm__(".symver old_set_nest_lock, omp_set_nest_lock@OMP_1.0");

static void add_one(void* sum) {
    __atomic_add_fetch((long*)sum, 1, __ATOMIC_RELAXED);
}

static void add_iterations(void* sum) {
    for (long start = 0, end = 0; GOMP_loop_dynamic_next(&start, &end);) {
        __atomic_add_fetch((long*)sum, end - start, __ATOMIC_RELAXED);
    }
    GOMP_loop_end_nowait();
}

int main(void) {
    long sum = 0;
    GOMP_parallel_start(add_one, &sum, 2);
    add_one(&sum);
    GOMP_parallel_end();
    GOMP_parallel_loop_dynamic_start(add_iterations, &sum, 2, 0, 100, 1, 7);
    add_iterations(&sum);
    GOMP_parallel_end();
    REQUIRE(sum == 102);

    struct OldNestLock lock = {0, 0, 42};
    old_set_nest_lock(&lock);
    REQUIRE(lock.depth == 1 && lock.beyond == 42);
    return 0;
}
