#include <omp.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static void teams_of_changing_size(void) {
    for (int threads = 1; threads <= 4; ++threads) {
        int members = 0;
#pragma omp parallel num_threads(threads) reduction(+ : members)
        members += 1;
        REQUIRE(members == threads);
    }
}

/* Thread 1 waits 0.2 s for thread 0, and is then idle for 0.3 s. */
static void imbalance_then_serial(void) {
    for (int round = 0; round < 2; ++round) {
#pragma omp parallel num_threads(2)
        usleep(omp_get_thread_num() == 0 ? 100000 : 0);
        usleep(150000);
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(teams_of_changing_size),
                                                SCENARIO(imbalance_then_serial)};
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    return 0;
}
