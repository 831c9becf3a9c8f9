#include <omp.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static void run_team(int threads) {
    int members = 0;
#pragma omp parallel num_threads(threads) /* counts its members */
    __atomic_add_fetch(&members, 1, __ATOMIC_RELAXED);
    REQUIRE(members == threads);
}

static void changing_size(void) {
    for (int threads = 1; threads <= 4; ++threads) run_team(threads);
}

static void nested(void) {
    omp_set_max_active_levels(2);
    for (int round = 0; round < 20; ++round) {
#pragma omp parallel num_threads(2)
        run_team(2 + round % 2);
    }
}

static void nested_but_serial(void) {
    omp_set_max_active_levels(1);
#pragma omp parallel num_threads(2)
#pragma omp parallel if (0)
#pragma omp parallel
    {
#pragma omp for schedule(dynamic)
        for (int i = 0; i < 2; ++i) usleep(1);
        run_team(1);
    }
}

static void* run_pair(void* unused) {
    run_team(2);
    return unused;
}

static int lowest_free_descriptor(void) {
    const int descriptor = dup(0);
    close(descriptor);
    return descriptor;
}

static void short_lived_threads(void) {
    run_team(2);
    for (int round = 0; round < 1000; ++round) {
        pthread_t threads[2];
        for (int index = 0; index < 2; ++index)
            REQUIRE(pthread_create(&threads[index], NULL, run_pair, NULL) == 0);
        for (int index = 0; index < 2; ++index) pthread_join(threads[index], NULL);
    }
    REQUIRE(lowest_free_descriptor() < 200);
}

/* Twice: thread 1 waits for thread 0, and is then idle while that works alone. Prints the true wait. */
static void imbalance_then_serial(void) {
    double wait = 0;
    for (int round = 0; round < 2; ++round) {
        double done[2];
#pragma omp parallel num_threads(2)
        {
            if (omp_get_thread_num() == 0) usleep(100000);
            done[omp_get_thread_num()] = omp_get_wtime();
        }
        wait += omp_get_wtime() - done[1];
        usleep(150000);
    }
    printf("%f\n", wait);
}

static void league(void) {
    int members = 0;
#pragma omp teams num_teams(2) thread_limit(1)
#pragma omp parallel num_threads(1)
    __atomic_add_fetch(&members, 1, __ATOMIC_RELAXED);
    REQUIRE(members == 2);
}

static void forked_child(void) {
    run_team(1);
    if (fork() == 0) {
        run_team(2);
        exit(0);
    }
    int status = 1;
    wait(&status);
    REQUIRE(status == 0);
    run_team(2);
}

static void killed_in_a_task(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task
#pragma omp critical
    raise(SIGKILL);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(changing_size),         SCENARIO(nested),
        SCENARIO(nested_but_serial),     SCENARIO(short_lived_threads),
        SCENARIO(imbalance_then_serial), SCENARIO(league),
        SCENARIO(forked_child),          SCENARIO(killed_in_a_task)};
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    return 0;
}
