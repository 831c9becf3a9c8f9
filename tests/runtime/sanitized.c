/* A sound program, unless its argument names a fault to commit. The tests build it with each sanitizer. */

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef WITH_MPI
#include <mpi.h>
#endif

#ifdef OWN_OPTIONS
const char* __asan_default_options(void) {
    return "exitcode=41";
}
#endif

int main(int argc, char** argv) {
    const char* fault = argc > 1 ? argv[1] : "";
    int sum = 0;
#ifdef WITH_MPI
    MPI_Init(&argc, &argv);
    for (int round = 0; round < 3; ++round)
        MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
#endif
#ifdef _OPENMP
    for (int round = 0; round < 3; ++round) {
#pragma omp parallel for num_threads(2) reduction(+ : sum)
        for (int index = 0; index < 100; ++index) sum += index;
    }
#endif
    volatile char* bytes = malloc(77);
    if (strcmp(fault, "overrun") == 0) bytes[75 + argc] = 1;
    if (strcmp(fault, "overflow") == 0) sum = INT_MAX - 1 + argc;
    free((char*)bytes);
    for (int count = 0; count < 9 && strcmp(fault, "leak") == 0; ++count) bytes = malloc(77), *bytes = 1;
    printf("sum %d\n", sum);
#ifdef WITH_MPI
    MPI_Finalize();
#endif
    return 0;
}
