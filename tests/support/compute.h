#pragma once

#include <time.h>

static inline double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

/* Uses that much CPU time, mostly in user space. */
static inline void compute(double seconds) {
    for (const double end = cpu_seconds() + seconds; cpu_seconds() < end;) {
        for (int step = 0; step < 20000; ++step) __asm__ volatile("");
    }
}
