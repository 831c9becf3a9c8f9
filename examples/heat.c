/* Heat spreading through a plate, with MPI between strips of rows and OpenMP within each strip.
 * Later ranks get more rows, so the report has an imbalance to find. `heat even` shares them evenly. */

#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { columns = 1024, steps = 200 };

typedef double Row[columns];

static void exchange_edges(Row* plate, int rows, int above, int below) {
    MPI_Request requests[4];
    MPI_Irecv(plate[0], columns, MPI_DOUBLE, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(plate[rows + 1], columns, MPI_DOUBLE, below, 1, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(plate[rows], columns, MPI_DOUBLE, below, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(plate[1], columns, MPI_DOUBLE, above, 1, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
}

static double relax(Row* from, Row* to, int rows) {
    double change = 0;
#pragma omp parallel for reduction(+ : change)
    for (int row = 1; row <= rows; ++row) {
        for (int column = 1; column < columns - 1; ++column) {
            to[row][column] = (from[row - 1][column] + from[row + 1][column] + from[row][column - 1] +
                               from[row][column + 1]) /
                              4;
            change += fabs(to[row][column] - from[row][column]);
        }
    }
    return change;
}

int main(int argc, char** argv) {
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    const int is_even = argc > 1 && strcmp(argv[1], "even") == 0;
    const int rows = 1000 + (is_even ? 1000 * (ranks - 1) : 2000 * rank) / ranks;
    Row* plates[2] = {calloc(rows + 2, sizeof(Row)), calloc(rows + 2, sizeof(Row))};
    if (plates[0] == NULL || plates[1] == NULL) abort();
    for (int row = 0; row < rows + 2; ++row) plates[0][row][0] = plates[1][row][0] = 100;

    double change = 0;
    for (int step = 0; step < steps; ++step) {
        exchange_edges(plates[step % 2], rows, rank > 0 ? rank - 1 : MPI_PROC_NULL,
                       rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL);
        change = relax(plates[step % 2], plates[1 - step % 2], rows);
        MPI_Allreduce(MPI_IN_PLACE, &change, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    }
    if (rank == 0) printf("change in the last of %d steps: %.6f\n", steps, change);

    free(plates[0]);
    free(plates[1]);
    MPI_Finalize();
    return 0;
}
