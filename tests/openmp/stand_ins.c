/* A library that brings serial stand-ins for the lock functions, and no OpenMP runtime. */

static int calls;

void omp_set_lock(void* lock) {
    calls += lock == &calls;
}

void synchronise(void) {}

int sum_to_100(void (*foreign)(void)) {
    if (foreign != 0) foreign();
    calls = 0;
    for (int call = 0; call < 1000000; ++call) omp_set_lock(&calls);
    return calls / 10000;
}
