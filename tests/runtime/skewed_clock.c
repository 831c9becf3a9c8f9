/* Preloaded on a played host, to simulate a clock of its own: 0.5 s ahead, and 100 ppm fast since it was
 * loaded. */

#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static long long true_ns(clockid_t clock) {
    struct timespec now;
    syscall(SYS_clock_gettime, clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

int clock_gettime(clockid_t clock, struct timespec* now) {
    static long long loaded;
    if (clock != CLOCK_MONOTONIC && clock != CLOCK_REALTIME)
        return (int)syscall(SYS_clock_gettime, clock, now);
    const long long monotonic = true_ns(CLOCK_MONOTONIC);
    if (loaded == 0) loaded = monotonic;
    const long long skewed =
        (clock == CLOCK_MONOTONIC ? monotonic : true_ns(clock)) + 500000000 + (monotonic - loaded) / 10000;
    now->tv_sec = skewed / 1000000000;
    now->tv_nsec = skewed % 1000000000;
    return 0;
}
