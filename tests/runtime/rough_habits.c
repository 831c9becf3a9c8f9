/* Things that programs do, and that a tracer inside them must put up with. */

#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

static void barriers(int count) {
    while (count-- > 0) MPI_Barrier(MPI_COMM_SELF);
}

/* The request is pending through several spills, none of which may act on it. */
static void* cancel_oneself(void* unused) {
    pthread_cancel(pthread_self());
    barriers(30000);
    pthread_testcancel();
    return unused;
}

static void cancels_a_thread(void) {
    pthread_t thread;
    void* result = NULL;
    pthread_create(&thread, NULL, cancel_oneself, NULL);
    REQUIRE(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
    MPI_Finalize();
}

static void reuses_all_descriptors(void) {
    MPI_Finalize();
    const int own = open("own", O_WRONLY | O_CREAT, 0600);
    for (int descriptor = 3; descriptor < 256; ++descriptor) dup2(own, descriptor);
    for (int region = 0; region < 200000; ++region) {
#pragma omp parallel num_threads(1)
        __asm__ volatile("");
    }
    REQUIRE(write(own, "mine", 4) == 4);
}

static void* read_a_line(void* stream) {
    char line[8];
    return fgets(line, sizeof line, stream) != NULL ? stream : NULL;
}

/* It waits for the stream that is being read, and meanwhile holds the lock that fopen needs. */
static void* flush_all(void* unused) {
    fflush(NULL);
    return unused;
}

static void blocks_stdio(void) {
    int ends[2];
    pthread_t reader;
    pthread_t flusher;
    REQUIRE(pipe(ends) == 0);
    pthread_create(&reader, NULL, read_a_line, fdopen(ends[0], "r"));
    usleep(50000);
    pthread_create(&flusher, NULL, flush_all, NULL);
    for (int step = 0; step < 6; ++step) {
        compute(0.1);
        barriers(1);
    }
    REQUIRE(write(ends[1], "go\n", 3) == 3);
    pthread_join(reader, NULL);
    pthread_join(flusher, NULL);
    MPI_Finalize();
}

static void on_child(int signal) {
    _exit(signal);
}

static void expects_no_child(void) {
    signal(SIGCHLD, on_child);
    MPI_Finalize();
    usleep(50000);
}

static void* compute_unseen(void* unused) {
    compute(0.4);
    return unused;
}

static void computes_out_of_sight(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, compute_unseen, NULL);
    pthread_join(thread, NULL);
    MPI_Finalize();
    compute(0.3);
}

static void run_a_region(void) {
#pragma omp parallel num_threads(1)
    __asm__ volatile("");
}

/* These three use no MPI. */
static void waits_for_orphans(void) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    run_a_region();
    REQUIRE(wait(NULL) == -1);
}

static void closes_its_streams(void) {
    run_a_region();
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    while (access("go", F_OK) != 0) usleep(1000);
}

static void closes_all_and_dies(void) {
    run_a_region();
    for (int descriptor = 3; descriptor < 256; ++descriptor) close(descriptor);
    usleep(1200000);
    raise(SIGKILL);
}

int main(int argc, char** argv) {
    static const struct Scenario without_mpi[] = {SCENARIO(waits_for_orphans), SCENARIO(closes_its_streams),
                                                  SCENARIO(closes_all_and_dies)};
    if (argc > 2) return RUN_SCENARIO(without_mpi, argv[2]), 0;
    static const struct Scenario scenarios[] = {SCENARIO(cancels_a_thread), SCENARIO(reuses_all_descriptors),
                                                SCENARIO(blocks_stdio), SCENARIO(expects_no_child),
                                                SCENARIO(computes_out_of_sight)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
