/* traffic ROUNDS MICROSECONDS [FILE]: passes a message around a ring in each round, with a parallel region
 * and a pause between rounds. Each rank keeps its process id and its number of finished sends in FILE, so
 * that a test can kill it and still know them. Last, rank 0 prints its peak memory in KiB. */

#include <fcntl.h>
#include <mpi.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

struct Progress {
    long process;
    long sent;
};

int main(int argc, char** argv) {
    int provided = 0;
    int rank = 0;
    int ranks = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    struct Progress unseen;
    volatile struct Progress* progress = &unseen;
    if (argc > 3) {
        progress =
            mmap(NULL, ranks * sizeof unseen, PROT_READ | PROT_WRITE, MAP_SHARED, open(argv[3], O_RDWR), 0);
        REQUIRE(progress != MAP_FAILED);
        progress += rank;
    }
    progress->process = getpid();

    const int rounds = atoi(argv[1]);
    const int pause = atoi(argv[2]);
    for (int round = 0; round < rounds; ++round) {
        int value = round;
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, (rank + ranks - 1) % ranks, round, MPI_COMM_WORLD, &request);
        MPI_Send(&round, 1, MPI_INT, (rank + 1) % ranks, round, MPI_COMM_WORLD);
        progress->sent = round + 1;
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        REQUIRE(value == round);
        if (round % 64 == 0) {
#pragma omp parallel
            __asm__ volatile("");
        }
        if (pause > 0) usleep(pause);
    }
    MPI_Finalize();

    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    if (rank == 0) printf("%ld\n", usage.ru_maxrss);
    return 0;
}
