/* Simulates AMD's libroctx64, which the test machines lack. It counts its calls. */

#include <stdint.h>

int roctx_calls;
static int depth;

int roctxRangePushA(const char* name) {
    (void)name;
    ++roctx_calls;
    return depth++;
}

int roctxRangePop(void) {
    ++roctx_calls;
    return --depth;
}

uint64_t roctxRangeStartA(const char* name) {
    (void)name;
    return 1000 + (uint64_t)__atomic_add_fetch(&roctx_calls, 1, __ATOMIC_RELAXED);
}

void roctxRangeStop(uint64_t id) {
    if (id > 1000) __atomic_add_fetch(&roctx_calls, 1, __ATOMIC_RELAXED);
}
