#include "tests/mpi/program.h"

/* Rank 0 sends the messages from `first` to before `end`. Each one's length is its number. */
static void stream(int first, int end) {
    for (int number = first; number < end; ++number) {
        MPI_Request request;
        if (rank == 0 && number % 2 == 0) {
            send_ints(number, 1);
        } else if (rank == 0) {
            MPI_Isend(buffer, number, MPI_INT, 1, 1, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        } else {
            MPI_Irecv(buffer, 2048, MPI_INT, MPI_ANY_SOURCE, 1, MPI_COMM_WORLD, &request);
            MPI_Wait(&request, MPI_STATUS_IGNORE);
        }
    }
}

static void plain(void) {
    stream(0, 10);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void pause_together(void) {
    stream(0, 30);
    MPI_Pcontrol(0);
    stream(30, 40);
    MPI_Pcontrol(1, "as other tools take it");
    stream(40, 70);
}

/* The ranks pause and resume at different messages. */
static void pause_apart(void) {
    const int resume = rank == 0 ? 13 : 10;
    stream(0, 3 + rank);
    MPI_Pcontrol(0);
    stream(3 + rank, resume);
    MPI_Pcontrol(1);
    stream(resume, 60);
}

static void pause_alone(void) {
    stream(0, 5);
    if (rank == 1) MPI_Pcontrol(0);
    stream(5, 8);
    MPI_Pcontrol(1);
    stream(8, 30);
}

/* It prints when its first two calls ended, which a busy machine may delay. */
static void timed_phases(void) {
    const double start = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    const double first = MPI_Wtime() - start;
    work(0.3);
    MPI_Bcast(buffer, 1, MPI_INT, 0, MPI_COMM_WORLD);
    printf("%f %f\n", first, MPI_Wtime() - start);
    work(0.4);
    MPI_Barrier(MPI_COMM_WORLD);
}

MAIN(SCENARIO(plain), SCENARIO(pause_together), SCENARIO(pause_apart), SCENARIO(pause_alone),
     SCENARIO(timed_phases))
