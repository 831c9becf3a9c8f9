/* Programs that leave or enter MPI in unusual ways, or care about their floating-point state. */

#include <fenv.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

#define OWN_FRAME __attribute__((noinline))

static long number;
static jmp_buf resume;

static void set_timer(void (*handler)(int), long interval_us) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART | SA_ONSTACK}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, number}, .it_interval = {0, interval_us}},
              NULL);
}

/* MPI's own threads must not get the signal. */
static void start_mpi(void) {
    sigset_t alarms;
    sigemptyset(&alarms);
    sigaddset(&alarms, SIGALRM);
    sigprocmask(SIG_BLOCK, &alarms, NULL);
    MPI_Init(NULL, NULL);
    sigprocmask(SIG_UNBLOCK, &alarms, NULL);
}

/* Each value of `choices` gives another call path. */
OWN_FRAME static void barrier_at_depth(long depth, unsigned choices) {
    if (depth == 0) {
        MPI_Barrier(MPI_COMM_SELF);
    } else if (choices % 2 == 0) { /* NOLINT(bugprone-branch-clone): they differ in their return address */
        barrier_at_depth(depth - 1, choices / 2);
        __asm__ volatile("");
    } else {
        barrier_at_depth(depth - 1, choices / 2);
        __asm__ volatile("nop");
    }
    __asm__ volatile("");
}

static void jump_out(MPI_Comm* comm, int* code, ...) {
    (void)comm, (void)code;
    longjmp(resume, 1);
}

static void call_and_return(MPI_Comm* comm, int* code, ...) {
    (void)comm, (void)code;
    MPI_Barrier(MPI_COMM_SELF);
}

static void send_wrongly(MPI_Comm_errhandler_function* on_error) {
    MPI_Errhandler handler;
    MPI_Comm_create_errhandler(on_error, &handler);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, handler);
    if (setjmp(resume) == 0) MPI_Send(&number, 1, MPI_LONG, 77, 0, MPI_COMM_WORLD);
}

static void jump(void) {
    start_mpi();
    for (int round = 0; round < 20; ++round) {
        send_wrongly(jump_out);
        compute(0.01);
        barrier_at_depth(number, 0);
    }
    send_wrongly(call_and_return);
    MPI_Finalize();
}

static void finish(int signal_number) {
    (void)signal_number;
    MPI_Finalize();
    exit(0);  // NOLINT(bugprone-signal-handler)
}

static void finalize_in_handler(void) {
    start_mpi();
    for (volatile long calls = 0;; ++calls) {
        MPI_Barrier(MPI_COMM_SELF);
        if (calls == 1) set_timer(finish, 0);
    }
}

static void broadcast(int signal_number) {
    MPI_Bcast(&signal_number, 1, MPI_INT, 0, MPI_COMM_SELF);  // NOLINT(bugprone-signal-handler)
}

static void call_in_handler(void) {
    start_mpi();
    set_timer(broadcast, number);
    for (int call = 0; call < 40000; ++call) MPI_Barrier(MPI_COMM_SELF);
    signal(SIGALRM, SIG_IGN);
    MPI_Finalize();
}

static void handler_among_criticals(void) {
    start_mpi();
    broadcast(0);
#pragma omp parallel num_threads(1)
    {
        set_timer(broadcast, number);
        for (int section = 0; section < 300000; ++section) {
#pragma omp critical
            __asm__ volatile("");
        }
        signal(SIGALRM, SIG_IGN);
    }
    MPI_Finalize();
}

static volatile unsigned signals_handled;

static void barrier_by_new_path(int signal_number) {
    (void)signal_number;
    barrier_at_depth(12, ++signals_handled);
}

static void handler_within_malloc(void) {
    start_mpi();
    barrier_by_new_path(0);
    set_timer(barrier_by_new_path, number);
    while (signals_handled < 500) {
        void* volatile block = malloc(5000); /* too large for the cache that needs no lock */
        free(block);
    }
    signal(SIGALRM, SIG_IGN);
    MPI_Finalize();
}

/* The tracer is mostly learning paths when the signal comes. */
static void handler_on_higher_stack(void) {
    char stack[1 << 18];
    start_mpi();
    broadcast(0);
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    set_timer(broadcast, number);
    for (unsigned path = 0; path < 1U << 12; ++path) barrier_at_depth(12, path);
    signal(SIGALRM, SIG_IGN);
    sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    MPI_Finalize();
}

/* Takes each of the tracer's slow paths: new functions, paths, communicators and threads, samples, full
 * buffers. */
static void varied_calls(void) {
    for (unsigned round = 0; round < 200; ++round) {
        MPI_Comm copy;
        int flag;
        MPI_Comm_dup(MPI_COMM_SELF, &copy);
        for (int poll = 0; poll < 10; ++poll) MPI_Iprobe(0, 0, copy, &flag, MPI_STATUS_IGNORE);
        MPI_Comm_free(&copy);
        for (int call = 0; call < 200; ++call) barrier_at_depth(8, round);
        for (int step = 0; step < 300000; ++step) __asm__ volatile("");
        usleep(10);
#pragma omp parallel
#pragma omp critical
        __asm__ volatile("");
    }
}

static void floating_point(void) {
    start_mpi();
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(FE_UPWARD);
    const int traps = number != 0 ? FE_ALL_EXCEPT : 0;
    feenableexcept(traps);
    varied_calls();
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0 && fegetround() == FE_UPWARD && fegetexcept() == traps);
    fedisableexcept(traps);
    MPI_Finalize();
}

static void long_double_flags(void) {
    start_mpi();
    feclearexcept(FE_ALL_EXCEPT);
    volatile long double value = 0;
    if (number != 0) value = 1 / value;
    varied_calls();
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == (number != 0 ? FE_DIVBYZERO : 0));
    MPI_Finalize();
}

/* The tracer starts, reads its config and ends with all traps on. */
static void traps_without_mpi(void) {
    feclearexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_ALL_EXCEPT);
#pragma omp parallel
    usleep(1000);
    REQUIRE(fetestexcept(FE_ALL_EXCEPT) == 0);
}

static void new_paths(void) {
    start_mpi();
    for (unsigned path = 0; path < 1U << 12; ++path) barrier_at_depth(12, path);
    MPI_Finalize();
}

static void work_in_child(void) {
    start_mpi();
    const pid_t child = fork();
    if (child == 0) {
        compute(0.3);
        _exit(0);
    }
    REQUIRE(waitpid(child, NULL, 0) == child);
    MPI_Finalize();
}

static void* uneven_steps(void* unused) {
    int level;
    int rank;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int step = 0; step < 5; ++step) {
        usleep(rank == 0 ? 20000 : 80000);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    MPI_Finalize();
    return unused;
}

static void mpi_in_another_thread(void) {
#pragma omp parallel
    usleep(100);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, uneven_steps, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {SCENARIO(jump),
                                         SCENARIO(finalize_in_handler),
                                         SCENARIO(call_in_handler),
                                         SCENARIO(handler_among_criticals),
                                         SCENARIO(handler_within_malloc),
                                         SCENARIO(handler_on_higher_stack),
                                         SCENARIO(floating_point),
                                         SCENARIO(long_double_flags),
                                         SCENARIO(traps_without_mpi),
                                         SCENARIO(new_paths),
                                         SCENARIO(work_in_child),
                                         SCENARIO(mpi_in_another_thread)};
    number = argc > 2 ? atol(argv[2]) : 0;
    RUN_SCENARIO(scenarios, argv[1]);
    return 0;
}
