/* The file system stalls while the tracer holds a lock, and meanwhile another thread calls MPI. The stall is
   simulated: stat sleeps for longer than a thread waits for a lock that may have been abandoned. */

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static sem_t has_stalled;
static __thread volatile int is_armed;

/* At a new call path, the tracer checks with this whether the program's file has been replaced. */
int stat(const char* path, struct stat* status) {
    if (is_armed) {
        is_armed = 0;
        sem_post(&has_stalled);
        sleep(11);
    }
    return fstatat(AT_FDCWD, path, status, 0);
}

static void* barrier(void* communicator) {
    sem_wait(&has_stalled);
    MPI_Barrier(*(MPI_Comm*)communicator);
    return NULL;
}

int main(int argc, char** argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm other;
    MPI_Comm_dup(MPI_COMM_SELF, &other);
    pthread_t thread;
    REQUIRE(sem_init(&has_stalled, 0, 0) == 0 && pthread_create(&thread, NULL, barrier, &other) == 0);
    usleep(1200000); /* the check is due once a second */
    is_armed = 1;
    MPI_Barrier(MPI_COMM_SELF);
    REQUIRE(!is_armed && pthread_join(thread, NULL) == 0);
    return MPI_Finalize();
}
