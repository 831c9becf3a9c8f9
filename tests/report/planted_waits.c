/* Programs with one planted problem each. Every wait is also timed here, and printed as the truth. */
#include <mpi.h>
#include <omp.h>
#include <time.h>

#include "tests/support/scenarios.h"

enum { rounds = 5, slow_rank = 2 };
static int rank;
static _Alignas(int) char buffer[8];

/* Sleeping needs no core, so the planted times hold with more ranks than cores. */
static void work(int milliseconds) {
    const struct timespec time = {0, milliseconds * 1000000L};
    nanosleep(&time, NULL);
}

static double moments[2][rounds];

static void note(int thread, int round) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    moments[thread][round] = (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static void late_sender(void) {
    for (int round = 0; round < rounds; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        work(rank == 1 ? 50 : 10);
        note(0, round);
        if (rank == 1) MPI_Send(buffer, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD); /* late send */
        if (rank == 0)
            MPI_Recv(buffer, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* early recv */
    }
}

static void late_receiver(void) {
    for (int round = 0; round < rounds; ++round) {
        MPI_Barrier(MPI_COMM_WORLD);
        work(rank == 1 ? 50 : 10);
        note(0, round);
        if (rank == 0) MPI_Ssend(buffer, 8, MPI_CHAR, 1, 0, MPI_COMM_WORLD); /* early send */
        if (rank == 1) MPI_Recv(buffer, 8, MPI_CHAR, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE); /* late recv */
    }
}

/* The stretch just before the wait is the longer one, but it is balanced. */
static void imbalance(void) {
    for (int round = 0; round < rounds; ++round) {
        work(rank == slow_rank ? 50 : 10);
        MPI_Send(buffer, 0, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_WORLD); /* after the uneven part */
        work(60);
        note(0, round);
        MPI_Allreduce(MPI_IN_PLACE, buffer, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD); /* uneven allreduce */
    }
}

static void uneven_threads(void) {
    for (int round = 0; round < rounds; ++round) {
#pragma omp parallel num_threads(2) /* uneven team */
        {
            work(omp_get_thread_num() == 1 ? 50 : 10);
            note(omp_get_thread_num(), round);
        }
    }
}

static void serial_code(void) {
    for (int round = 0; round < rounds; ++round) {
        note(1, round);
        work(40);
        note(0, round);
#pragma omp parallel num_threads(2) /* team after serial code */
        work(10);
    }
}

static void contended_lock(void) {
    omp_lock_t lock;
    omp_init_lock(&lock);
    for (int round = 0; round < rounds; ++round) {
#pragma omp parallel num_threads(2)
        {
            const int thread = omp_get_thread_num();
            if (thread == 1) omp_set_lock(&lock);
#pragma omp barrier
            if (thread == 1) work(40);
            note(thread, round);
            if (thread == 0) omp_set_lock(&lock); /* contended lock */
            omp_unset_lock(&lock);
        }
    }
    omp_destroy_lock(&lock);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(late_sender), SCENARIO(late_receiver),
                                         SCENARIO(imbalance),   SCENARIO(uneven_threads),
                                         SCENARIO(serial_code), SCENARIO(contended_lock)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    MPI_Finalize();
    for (int round = 0; round < rounds; ++round) {
        printf("%d %d %.9f %.9f\n", round, rank, moments[0][round], moments[1][round]);
        fflush(stdout);
    }
    return 0;
}
