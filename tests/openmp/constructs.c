/* Worksharing, barriers and locks, in teams of two. */

#include <omp.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static volatile int count = 100;

#define LOOP(type, directive)                                   \
    _Pragma(directive) for (type i = 0; i < (type)count; ++i) { \
        _Pragma("omp atomic") sum += (long)i;                   \
    }

static void loops(void) {
    long sum = 0;
#pragma omp parallel num_threads(2)
    {
        LOOP(long, "omp for schedule(dynamic)");
        LOOP(long, "omp for schedule(monotonic: dynamic, 3)");
        LOOP(long, "omp for schedule(guided) nowait");
        LOOP(long, "omp for schedule(runtime)");
        LOOP(unsigned long long, "omp for schedule(dynamic)");
        LOOP(unsigned long long, "omp for schedule(guided)");
        LOOP(unsigned long long, "omp for schedule(runtime) nowait");
    }
    REQUIRE(sum == 7 * 4950);
}

static void static_loop(void) {
    long sum = 0;
#pragma omp parallel num_threads(2)
    {
        LOOP(long, "omp for schedule(static)");
        REQUIRE(sum == 4950);
    }
}

static void combined(void) {
    static int values[100];
#pragma omp parallel for num_threads(2) schedule(dynamic)
    for (int i = 0; i < 100; ++i) values[i] = i;
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        values[0] = 5;
#pragma omp section
        values[1] = 6;
    }
    REQUIRE(values[0] == 5 && values[1] == 6 && values[99] == 99);
}

static void singles_and_sections(void) {
    int runs = 0;
#pragma omp parallel num_threads(2)
    {
        int value = 0;
#pragma omp single
        ++runs;
#pragma omp single copyprivate(value)
        value = 7;
#pragma omp sections
        {
#pragma omp section
            ++runs;
        }
        REQUIRE(value == 7 && runs == 2);
    }
}

static void ordered(void) {
    int next = 0;
    static int chain[100];
#pragma omp parallel num_threads(2)
    {
#pragma omp for ordered schedule(dynamic)
        for (int i = 0; i < 10; ++i) {
#pragma omp ordered
            REQUIRE(next++ == i);
        }
#pragma omp for ordered(1) schedule(dynamic)
        for (int i = 1; i < 100; ++i) {
#pragma omp ordered depend(sink : i - 1)
            chain[i] = chain[i - 1] + 1;
#pragma omp ordered depend(source)
        }
    }
    REQUIRE(chain[99] == 99);
}

static void locks(void) {
    int counts[4] = {0};
    omp_lock_t plain;
    omp_nest_lock_t nest;
    omp_init_lock(&plain);
    omp_init_nest_lock(&nest);
#pragma omp parallel num_threads(2)
    for (int round = 0; round < 10; ++round) {
#pragma omp critical
        ++counts[0];
#pragma omp critical(named)
        ++counts[1];
        omp_set_lock(&plain);
        ++counts[2];
        omp_unset_lock(&plain);
        omp_set_nest_lock(&nest);
        omp_set_nest_lock(&nest);
        ++counts[3];
        omp_unset_nest_lock(&nest);
        omp_unset_nest_lock(&nest);
    }
    for (int index = 0; index < 4; ++index) REQUIRE(counts[index] == 20);
}

static void failed_test(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(2)
    {
        if (omp_get_thread_num() == 0) REQUIRE(omp_test_lock(&lock));
#pragma omp barrier
        if (omp_get_thread_num() == 1) REQUIRE(!omp_test_lock(&lock) && usleep(20000) == 0);
#pragma omp barrier
        if (omp_get_thread_num() == 0) omp_unset_lock(&lock);
    }
}

static void tail_call(void) {
    int pause = count;
#pragma omp parallel num_threads(2) /* ends in a barrier */
    {
        usleep(pause);
#pragma omp barrier
    }
}

/* libomp follows this with barriers of its own, none of which closes the team. */
static void cancelled_loop(void) {
#pragma omp parallel num_threads(2)
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < count; ++i) {
#pragma omp cancel for
        }
#pragma omp critical
        usleep(1);
    }
}

static void no_construct(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    omp_set_lock(&lock);
    omp_unset_lock(&lock);
    REQUIRE(omp_get_max_threads() > 0);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(loops),          SCENARIO(static_loop),
                                                SCENARIO(combined),       SCENARIO(singles_and_sections),
                                                SCENARIO(ordered),        SCENARIO(locks),
                                                SCENARIO(failed_test),    SCENARIO(tail_call),
                                                SCENARIO(cancelled_loop), SCENARIO(no_construct)};
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    return 0;
}
