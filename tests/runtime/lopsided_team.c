/* Runs parallel regions until it is killed, or told to exit by SIGTERM. In each, the master records much, and
 * then the worker waits 10 ms for it. With an argument, the master only records. */

#include <omp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void leave(int signal_number) {
    (void)signal_number;
    exit(0); /* NOLINT(bugprone-signal-handler): programs do this */
}

int main(int argc, char** argv) {
    (void)argv;
    omp_lock_t lock;
    omp_init_lock(&lock);
    signal(SIGTERM, leave);
    for (int step = 0;; ++step) {
#pragma omp parallel num_threads(argc > 1 ? 1 : 2)
        if (omp_get_thread_num() == 0) {
            for (int turn = 0; turn < 5000; ++turn) {
                omp_set_lock(&lock);
                omp_unset_lock(&lock);
            }
            if (argc == 1) usleep(10000);
        }
        if (step > 0) continue;
        puts("started");
        fflush(stdout);
    }
}
