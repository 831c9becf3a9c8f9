/* A library that brings its own OpenMP runtime, as a Python extension does. */

#include <omp.h>
#include <unistd.h>

/* The barrier is a tail call, so its return address lies in whichever library called this. */
void synchronise(void) {
#pragma omp barrier
}

/* Gives 100. `foreign` is another library's `synchronise`, which is outside any team of its own runtime,
   and so waits for nobody. */
int sum_to_100(void (*foreign)(void)) {
    int sum = 0;
#pragma omp parallel num_threads(2) reduction(+ : sum)
    {
        if (omp_get_thread_num() == 0 && foreign != NULL) foreign();
#pragma omp for schedule(static) nowait
        for (int i = 0; i < 50; ++i) sum += 1;
#pragma omp for schedule(dynamic) nowait
        for (int i = 0; i < 50; ++i) sum += 1;
    }
    return sum;
}

/* This runs while the dynamic linker's lock is held. */
__attribute__((constructor)) static void at_load(void) {
    if (access("run-at-load", F_OK) == 0 && sum_to_100(NULL) != 100) _exit(3);
}
