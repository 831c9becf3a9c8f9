// Makes an MPI call about each microsecond. The median batch is printed, so that a disturbed one does not
// count.

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { batches = 101, calls = 10000 };

static int by_value(const void* a, const void* b) {
    return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

int main(int argc, char** argv) {
    MPI_Init(&argc, &argv);
    double seconds[batches];
    double value = 1;
    double sum = 0;
    for (int batch = 0; batch < batches; ++batch) {
        const double start = MPI_Wtime();
        for (int call = 0; call < calls; ++call) {
            // Each operation waits for the one before, so the loop's pace hardly depends on anything else.
            for (int step = 0; step < 600; ++step) value = value * 0.999 + 0.001;
            MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        }
        seconds[batch] = MPI_Wtime() - start;
    }
    qsort(seconds, batches, sizeof *seconds, by_value);
    printf("each: %.2f\n", seconds[batches / 2] / calls * 1e9);
    MPI_Finalize();
    return 0;
}
