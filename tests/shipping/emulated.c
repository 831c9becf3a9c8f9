#include <stdio.h>

long MPI_Sendrecv(long, long, long, long, long, long, long, long, long, long, long, long);

int main(void) {
    /* The first call binds, and the second jumps straight. */
    for (long round = 1; round <= 2; ++round)
        printf("%ld\n", MPI_Sendrecv(round, 2, 3, 4, 5, 6, 7, 8, 9, 0, 1, 2));
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    threads += 1;
    printf("%d\n", threads);
    return 0;
}
