/* What programs may rightly do around calls on files. Each habit checks that it works as it does untraced. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static int fifo;
static int handlers_file;
static volatile sig_atomic_t signals;
static sigjmp_buf escape;
static ssize_t (*volatile saved_pwrite)(int, const void*, size_t, off_t);

static void write_ten_bytes(const char* name) {
    const int file = open(name, O_WRONLY | O_CREAT | O_APPEND, 0600);
    REQUIRE(write(file, "0123456789", 10) == 10 && close(file) == 0);
}

static void alarm_every(long microseconds, void (*handler)(int), int flags) {
    const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART | flags};
    const struct itimerval timer = {{0, microseconds}, {0, microseconds}};
    REQUIRE(sigaction(SIGALRM, &action, NULL) == 0 && setitimer(ITIMER_REAL, &timer, NULL) == 0);
}

static void keeps_errno(void) {
    REQUIRE(open("absent", O_RDONLY) == -1 && errno == ENOENT);
    FILE* file = fopen("errno", "w+");
    errno = EDOM;
    REQUIRE(fprintf(file, "%s", "") == 0 && fflush(file) == 0);
    errno = EDOM;
    REQUIRE(write(fileno(file), "x", 1) == 1 && errno == EDOM);
    REQUIRE(pread(fileno(file), &(char){0}, 1, -1) == -1 && errno == EINVAL);
    REQUIRE(write(-1, "x", 1) == -1 && errno == EBADF && fflush(NULL) == 0 && fclose(file) == 0);
}

static void write_in_handler(int number) {
    const int error = errno;
    REQUIRE(write(handlers_file, &number, 1) == 1);
    write_ten_bytes("handler");
    ++signals;
    errno = error;
}

/* The signals interrupt malloc, stdio, MPI and the tracer. */
static void handlers(void) {
    static char small_stack[16 * 1024];
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = small_stack, .ss_size = sizeof small_stack}, NULL) == 0);
    handlers_file = creat("handler", 0600);
    FILE* file = fopen("main", "w");
    for (int round = 0; round < 2; ++round) {
        signals = 0;
        alarm_every(200, write_in_handler, round == 0 ? 0 : SA_ONSTACK);
        for (long pass = 0; signals < 300; ++pass) {
            void* volatile memory = malloc(100 + pass % 100000);
            free(memory);
            fprintf(file, "%ld\n", pass);
            if (pass % 100 == 0) MPI_Barrier(MPI_COMM_SELF);
        }
    }
    alarm_every(0, SIG_IGN, 0);
    REQUIRE(fclose(file) == 0);
}

static void children(void) {
    const int file = creat("parent", 0600);
    REQUIRE(write(file, "ab", 2) == 2);
    /* NOLINTBEGIN(*fork,bugprone-unsafe-functions): process launchers do this */
    pid_t child = vfork();
    if (child == 0) {
        dup2(creat("child", 0600), file);
        close(file);
        write_ten_bytes("child");
        _exit(0);
    }
    /* NOLINTEND(*fork,bugprone-unsafe-functions) */
    int status = 1;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    child = fork();
    if (child == 0) {
        write_ten_bytes("child");
        _exit(write(file, "c", 1) == 1 ? 0 : 1);
    }
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
    REQUIRE(write(file, "de", 2) == 2 && close(file) == 0);
}

static void* read_for_ever(void* unused) {
    char letter = 0;
    write_ten_bytes("thread");
    REQUIRE(write(fifo, "x", 1) == 1);
    for (;;) REQUIRE(read(fifo, &letter, 1) == 1);
    return unused;
}

static void cancelled(void) {
    pthread_t thread;
    void* result = NULL;
    REQUIRE(pthread_create(&thread, NULL, read_for_ever, NULL) == 0);
    usleep(50000);
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

static void jump(int number) {
    if (signals++ == 0) siglongjmp(escape, number);
}

static void jumps_out(void) {
    char letter = 0;
    signals = 0;
    if (sigsetjmp(escape, 1) == 0) {
        alarm_every(50000, jump, 0);
        REQUIRE(read(fifo, &letter, 1) == 1 && !"the read ends");
    }
    alarm_every(0, SIG_IGN, 0);
    MPI_Barrier(MPI_COMM_SELF);
    write_ten_bytes("after jump");
}

static void* write_on_small_stack(void* unused) {
    write_ten_bytes("small stack");
    return unused;
}

static void small_stack(void) {
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0 &&
            pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN) == 0);
    REQUIRE(pthread_create(&thread, &attributes, write_on_small_stack, NULL) == 0 &&
            pthread_join(thread, NULL) == 0);
}

__attribute__((noinline)) static void compares_addresses(void) {
    const int file = creat("by address", 0600);
    REQUIRE(saved_pwrite == pwrite && saved_pwrite(file, "abc", 3, 0) == 3 && close(file) == 0);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(keeps_errno), SCENARIO(handlers),    SCENARIO(children),          SCENARIO(cancelled),
        SCENARIO(jumps_out),   SCENARIO(small_stack), SCENARIO(compares_addresses)};
    saved_pwrite = pwrite;
    /* MPI's threads inherit the mask, and so leave the signal to this one. */
    sigset_t alarm_signal;
    sigemptyset(&alarm_signal);
    sigaddset(&alarm_signal, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_signal, NULL);
    MPI_Init(&argc, &argv);
    pthread_sigmask(SIG_UNBLOCK, &alarm_signal, NULL);
    REQUIRE(mkfifo("fifo", 0600) == 0);
    fifo = open("fifo", O_RDWR);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
