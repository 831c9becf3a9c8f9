/* A signal handler jumps out of the tracer while that holds a lock, and then another thread calls MPI. */

#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>

#include "tests/support/scenarios.h"

static sigjmp_buf resume;
static __thread volatile int is_armed;

/* The tracer calls this under its lock on the list of libraries, when it meets a new call path. */
int dl_iterate_phdr(void* visit, void* data) {
    if (is_armed) {
        is_armed = 0;
        raise(SIGUSR1);
    }
    int (*next)(void*, void*);
    *(void**)&next = dlsym(RTLD_NEXT, "dl_iterate_phdr");
    return next(visit, data);
}

static void jump(int signal_number) {
    siglongjmp(resume, signal_number);
}

static void* barrier(void* unused) {
    MPI_Barrier(MPI_COMM_SELF);
    return unused;
}

int main(int argc, char** argv) {
    int level;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &level);
    signal(SIGUSR1, jump);
    MPI_Barrier(MPI_COMM_SELF);
    if (sigsetjmp(resume, 1) == 0) {
        is_armed = 1;
        MPI_Barrier(MPI_COMM_SELF);
        REQUIRE(!"the tracer was interrupted");
    }
    /* Unless this thread calls again, nothing shows the jump but that the lock stays held. */
    if (argc > 1) MPI_Barrier(MPI_COMM_SELF);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, barrier, NULL) == 0 && pthread_join(thread, NULL) == 0);
    return MPI_Finalize();
}
