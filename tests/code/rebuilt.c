/* Both a program and its library. The commands in BEFORE and DURING change their files. */

#include <mpi.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef LIBRARY
int in_library(void) {
    int one = 1;
    return MPI_Bcast(&one, 1, MPI_INT, 0, MPI_COMM_WORLD) + one;
}
#else
int in_library(void);

static void run(const char* variable) {
    if (getenv(variable) != NULL && system(getenv(variable)) != 0) abort();
}

int main(int argc, char** argv) {
    run("BEFORE");
    MPI_Init(&argc, &argv);
    int rank = 0;
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank == 0) run("DURING");
    MPI_Barrier(MPI_COMM_WORLD); /* in the program */
    in_library();
    if (getenv("KILLED") != NULL) {
        usleep(1200000);
        MPI_Barrier(MPI_COMM_SELF);
        raise(SIGKILL);
    }
    return MPI_Finalize();
}
#endif
