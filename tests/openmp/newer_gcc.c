/* The calls that GCC makes after version 16. One thread is 0.2 s late for the explicit barrier. */

#include <stdbool.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

enum Kind { of_parallel, of_worksharing, of_its_own };

void GOMP_barrier_ext(int kind);
bool GOMP_barrier_cancel_ext(int kind);
bool GOMP_single_start_with_end(void);
void GOMP_single_end(void);

int main(void) {
#pragma omp parallel num_threads(2)
    {
        GOMP_barrier_ext(of_parallel);
        if (GOMP_single_start_with_end()) {
            GOMP_single_end();
            usleep(200000);
        }
        GOMP_barrier_ext(of_its_own);
        REQUIRE(!GOMP_barrier_cancel_ext(of_worksharing));
    }
    return 0;
}
