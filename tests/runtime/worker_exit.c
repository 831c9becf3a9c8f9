/* A worker calls MPI from a thread-local destructor, while its successor in the team calls MPI too. */

#include <mpi.h>
#include <omp.h>
#include <pthread.h>

#include "tests/support/scenarios.h"

enum { in_the_team, exiting };

static pthread_key_t key;
static pthread_barrier_t both;

static void exchange(int tag) {
    pthread_barrier_wait(&both);
    for (int round = 0; round < 2000; ++round) {
        int value = 0;
        MPI_Sendrecv(&round, 1, MPI_INT, 0, tag, &value, 1, MPI_INT, 0, tag, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    }
    pthread_barrier_wait(&both);
}

static void at_thread_exit(void* unused) {
    (void)unused;
    exchange(exiting);
}

int main(int argc, char** argv) {
    /* Destructors run in the order of their keys, so this one runs before the tracer's. */
    pthread_key_create(&key, at_thread_exit);
    pthread_barrier_init(&both, NULL, 2);
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    REQUIRE(provided == MPI_THREAD_MULTIPLE);

    /* libgomp ends the workers that a smaller team does not need. */
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2) pthread_setspecific(key, &key);
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
#pragma omp parallel num_threads(3)
    if (omp_get_thread_num() == 2) exchange(in_the_team);
    return MPI_Finalize();
}
