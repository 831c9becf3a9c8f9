/* mixed ROUNDS [kill]: some of everything that totals must count. With "kill", it dies after the last round.
 */

#include <mpi.h>
#include <omp.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char** argv) {
    int rank = 0;
    int provided = 0;
    int out[8] = {0};
    int in[8];
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm ring;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    MPI_Neighbor_allgather(out, 1, MPI_INT, in, 1, MPI_INT, ring);
    MPI_Request persistent;
    MPI_Send_init(out, 3, MPI_INT, rank, 1, reversed, &persistent);

    for (int round = atoi(argv[1]); round > 0; --round) {
        int found = 0;
        MPI_Sendrecv(out, round % 8, MPI_INT, 1 - rank, 0, in, 8, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD,
                     MPI_STATUS_IGNORE);
        MPI_Start(&persistent);
        for (int poll = 0; poll < 3; ++poll)
            MPI_Iprobe(MPI_ANY_SOURCE, 9, reversed, &found, MPI_STATUS_IGNORE);
        MPI_Recv(in, 3, MPI_INT, rank, 1, reversed, MPI_STATUS_IGNORE);
        MPI_Wait(&persistent, MPI_STATUS_IGNORE);
        MPI_Allreduce(out, in, 2, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
        if (round % 100 != 0) continue;
#pragma omp parallel num_threads(2)
        {
#pragma omp task
            __asm__ volatile("");
#pragma omp critical
            __asm__ volatile("");
        }
    }
    /* Thread 1 waits at the end of this region, and is idle after it. */
#pragma omp parallel num_threads(2)
    usleep(omp_get_thread_num() == 0 ? 100000 : 0);
    usleep(100000);
    MPI_Barrier(MPI_COMM_WORLD);
    if (argc > 2) raise(SIGKILL);
    return MPI_Finalize();
}
