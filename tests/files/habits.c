/* What programs may rightly do around calls on files. Each habit checks that it works as it does untraced. */

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <mpi.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

static int has_written;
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
    const int file = open("thread", O_RDONLY);
    __atomic_store_n(&has_written, 1, __ATOMIC_RELEASE);
    for (;;) REQUIRE(pread(file, &letter, 1, 10) == 0);
    return unused;
}

static void cancelled(void) {
    pthread_t thread;
    void* result = NULL;
    REQUIRE(pthread_create(&thread, NULL, read_for_ever, NULL) == 0);
    while (!__atomic_load_n(&has_written, __ATOMIC_ACQUIRE)) usleep(1000);
    usleep(5000);
    REQUIRE(pthread_cancel(thread) == 0 && pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

static void jump(int number) {
    siglongjmp(escape, number);
}

/* A write past the limit of a file's size raises a signal. */
static void jumps_out(void) {
    const off_t limit = (off_t)1 << 40;
    const int file = creat("too long", 0600);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}) == 0 && signal(SIGXFSZ, jump) != SIG_ERR);
    if (sigsetjmp(escape, 1) == 0)
        REQUIRE(pwritev(file, &(struct iovec){"x", 1}, 1, limit) == 1 && !"the write ends");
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

enum { kib = 1024, stack_size = 128 * kib };

/* Below it is a guard. */
static char* new_stack(size_t size) {
    char* guard = mmap(NULL, stack_size + size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(guard != MAP_FAILED && mprotect(guard + stack_size, size, PROT_READ | PROT_WRITE) == 0);
    return guard + stack_size;
}

static int has_recorder;

static void* write_at(void* place) {
    if (has_recorder) write_ten_bytes("shallow");
    volatile char used[(char*)__builtin_frame_address(0) - (char*)place];
    used[0] = 0;
    write_ten_bytes("deep");
    return used[0] == 0 ? NULL : place;
}

static void write_in_coroutine(void) {
    write_ten_bytes("coroutine");
}

static void* run_coroutine(void* unused) {
    ucontext_t caller;
    ucontext_t coroutine;
    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = new_stack(4 * (size_t)kib), .ss_size = 4 * (size_t)kib};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, write_in_coroutine, 0);
    REQUIRE(swapcontext(&caller, &coroutine) == 0);
    return unused;
}

static void run_thread(void* (*work)(void*), size_t left) {
    char* stack = new_stack(stack_size);
    pthread_attr_t attributes;
    pthread_t thread;
    REQUIRE(pthread_attr_init(&attributes) == 0 &&
            pthread_attr_setstack(&attributes, stack, stack_size) == 0);
    REQUIRE(pthread_create(&thread, &attributes, work, stack + left) == 0 && pthread_join(thread, NULL) == 0);
}

/* The first call that has enough room also has a new path to learn. */
static void little_stack_left(void) {
    write_ten_bytes("shallow");
    for (has_recorder = 0; has_recorder < 2; ++has_recorder) {
        for (size_t left = 3; left < 40; left += 2) run_thread(write_at, left * kib);
    }
    run_coroutine(NULL);
    run_thread(run_coroutine, 0);
}

static void allocates(void) {
    void* volatile memory = malloc(1234567);
    free(memory);
    write_ten_bytes("own");
}

/* Gives the number that the next descriptor will have. */
static int close_unseen(void) {
    const int file = creat("closed", 0600);
    REQUIRE(write(file, "x", 1) == 1 && syscall(SYS_close, file) == 0);
    return file;
}

static void use_again(int number, int descriptor) {
    REQUIRE(descriptor == number && write(descriptor, "abc", 3) == 3 && close(descriptor) == 0);
}

static void reuses_numbers(void) {
    const int other = creat("other", 0600);
    char name[] = "temporaryXXXXXX";
    int pair[2];
    int number = close_unseen();
    use_again(number, mkstemp(name));
    number = close_unseen();
    use_again(number, dup(other));
    number = close_unseen();
    use_again(number, fcntl(other, F_DUPFD_CLOEXEC, number));
    number = close_unseen();
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    use_again(number, pair[0]);
    number = close_unseen();
    REQUIRE(pipe(pair) == 0 && pair[0] == number && write(pair[1], "x", 1) == 1 &&
            read(pair[0], name, 1) == 1);
    number = close_unseen();
    FILE* command =
        popen("echo hello", "r"); /* NOLINT(cert-env33-c,*command-processor): it is what is tested */
    REQUIRE(fileno(command) == number && fgets(name, sizeof name, command) != NULL && pclose(command) == 0);
}

static void named_pipe(void) {
    char letter = 0;
    REQUIRE(mkfifo("fifo", 0600) == 0);
    const int fifo = open("fifo", O_RDWR);
    REQUIRE(write(fifo, "x", 1) == 1 && read(dup(fifo), &letter, 1) == 1 && close(fifo) == 0);
    write_ten_bytes("own");
}

__attribute__((noinline)) static void compares_addresses(void) {
    const int file = creat("by address", 0600);
    REQUIRE(saved_pwrite == pwrite && saved_pwrite(file, "abc", 3, 0) == 3 && close(file) == 0);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {
        SCENARIO(keeps_errno),        SCENARIO(handlers),          SCENARIO(children),
        SCENARIO(cancelled),          SCENARIO(jumps_out),         SCENARIO(small_stack),
        SCENARIO(compares_addresses), SCENARIO(little_stack_left), SCENARIO(allocates),
        SCENARIO(reuses_numbers),     SCENARIO(named_pipe)};
    saved_pwrite = pwrite;
    /* MPI's threads inherit the mask, and so leave the signal to this one. */
    sigset_t alarm_signal;
    sigemptyset(&alarm_signal);
    sigaddset(&alarm_signal, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_signal, NULL);
    MPI_Init(&argc, &argv);
    pthread_sigmask(SIG_UNBLOCK, &alarm_signal, NULL);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
