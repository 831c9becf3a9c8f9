/* Ways for a rank to end, or not to. In each, rank 0 has first sent rank 1 ten messages. */

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static int rank;
static int ranks;
static int value;

static void pass_message(int tag) {
    if (ranks == 1) return;
    if (rank == 0) MPI_Send(&value, 1, MPI_INT, 1, tag, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv(&value, 1, MPI_INT, 0, tag, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

/* Rank 0 waits for a message that never comes, and rank 1 goes on to its end. */
static void leave_rank_0_waiting(void) {
    if (rank == 0) MPI_Recv(&value, 1, MPI_INT, 1, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    usleep(100000);
}

static void normal(void) {
    MPI_Finalize();
}

static void by_abort(void) {
    leave_rank_0_waiting();
    abort();
}

static void by_mpi_abort(void) {
    leave_rank_0_waiting();
    MPI_Abort(MPI_COMM_WORLD, 7);
}

static void by_segfault(void) {
    leave_rank_0_waiting();
    raise(SIGSEGV);
}

static void by_sigkill(void) {
    leave_rank_0_waiting();
    raise(SIGKILL);
}

static void exit_with_42(int signal) {
    _exit(27 + signal);
}

static void by_sigterm_with_a_handler(void) {
    signal(SIGTERM, exit_with_42);
    leave_rank_0_waiting();
    raise(SIGTERM);
}

static void by_exit(void) {
    leave_rank_0_waiting();
    exit(3);
}

static void quick_exit_after_finalize(void) {
    MPI_Finalize();
    _exit(0);
}

static void failure_after_finalize(void) {
    MPI_Finalize();
    exit(rank == 1 ? 5 : 0);
}

static int finalize_late;

__attribute__((destructor)) static void destructor(void) {
    if (!finalize_late) return;
    pass_message(10);
    MPI_Finalize();
}

static void finalize_in_a_destructor(void) {
    finalize_late = 1;
}

static int on_delete(MPI_Comm comm, int key, void* attribute, void* extra) {
    (void)comm, (void)key, (void)attribute, (void)extra;
    pass_message(10);
    return MPI_SUCCESS;
}

static void message_inside_finalize(void) {
    int key = 0;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
    MPI_Finalize();
}

static void run_a_region(void) {
#pragma omp parallel num_threads(2)
    __asm__ volatile("");
}

static void openmp_outside_mpi(void) {
    MPI_Finalize();
    run_a_region();
}

static void* run_regions_for_ever(void* unused) {
    for (;;) {
        run_a_region();
        usleep(100);
    }
    return unused;
}

static void thread_alive_at_exit(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_regions_for_ever, NULL);
    MPI_Finalize();
    usleep(20000);
}

static void children(void) {
    const pid_t child = fork();
    if (child == 0) {
        run_a_region();
        exit(0);
    }
    int status = 1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    REQUIRE(system(getenv("HELPER")) == 0);
    REQUIRE(pclose(popen("true", "r")) == 0);
    pass_message(10);
    MPI_Finalize();
    REQUIRE(wait(NULL) == -1);
}

static void announce(void) {
    printf("%d\n", getpid());
    fflush(stdout);
}

/* Ranks 0 to 2 wait for each other in a ring. The others wait for them in a barrier. */
static void deadlock(void) {
    announce();
    if (rank < 2) MPI_Recv(&value, 1, MPI_INT, rank + 1, 98, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    if (rank == 2) {
        MPI_Request request;
        MPI_Irecv(&value, 1, MPI_INT, 0, 98, MPI_COMM_WORLD, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Barrier(MPI_COMM_WORLD); /* never passed */
    abort();
}

static void until_told(void) {
    announce();
    while (access("go", F_OK) != 0) usleep(1000);
    pass_message(10);
    MPI_Finalize();
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(normal),
                                                SCENARIO(by_abort),
                                                SCENARIO(by_mpi_abort),
                                                SCENARIO(by_segfault),
                                                SCENARIO(by_sigkill),
                                                SCENARIO(by_sigterm_with_a_handler),
                                                SCENARIO(by_exit),
                                                SCENARIO(quick_exit_after_finalize),
                                                SCENARIO(failure_after_finalize),
                                                SCENARIO(finalize_in_a_destructor),
                                                SCENARIO(message_inside_finalize),
                                                SCENARIO(openmp_outside_mpi),
                                                SCENARIO(thread_alive_at_exit),
                                                SCENARIO(children),
                                                SCENARIO(deadlock),
                                                SCENARIO(until_told)};
    if (strcmp(argv[1], "openmp_outside_mpi") == 0) run_a_region();
    int provided = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    for (int tag = 0; tag < 10; ++tag) pass_message(tag);
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
