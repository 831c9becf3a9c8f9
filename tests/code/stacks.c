/* Programs whose time lies between their MPI calls, in places that are known. */
#include <alloca.h>
#include <dlfcn.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <sys/random.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

enum { rounds = 10 };
static int rank;
static volatile int sink;

#define NAMED __attribute__((noinline)) static
#define SPIN(seconds)                                                          \
    for (const double end = cpu_seconds() + (seconds); cpu_seconds() < end;) { \
        for (int step = 0; step < 200000; ++step) __asm__ volatile("");        \
    }                                                                          \
    sink = __LINE__

NAMED void relax(double seconds) {
    SPIN(seconds);
}

NAMED void global_sum(void) {
    MPI_Allreduce(MPI_IN_PLACE, (int[]){1}, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    ++sink;
}

__attribute__((always_inline)) static inline void inlined(double seconds) {
    relax(seconds);
    ++sink;
}

NAMED void predictor(void) {
    inlined(0.01);
}

NAMED void corrector(void) {
    relax(rank == 1 ? 0.04 : 0.02);
    global_sum();
    ++sink;
}

NAMED void two_callers(void) {
    for (int round = 0; round < rounds; ++round) global_sum(), predictor(), corrector();
}

NAMED void two_halves(void) {
    for (int round = 0; round < 3 * rounds; ++round) predictor();
    MPI_Barrier(MPI_COMM_SELF);
    for (int round = 0; round < rounds; ++round) corrector();
}

/* The kernel copies less of the stack than these frames take. */
NAMED void with_large_array(void) {
    volatile unsigned char array[300000];
    array[0] = 0;
    SPIN(0.02);
    sink = array[0];
}

NAMED void with_growing_array(int size) {
    volatile unsigned char* array = alloca(size);
    array[0] = 0;
    relax(0.01);
    usleep(20000);
    sink = array[0];
}

NAMED void large_frames(void) {
    for (int round = 0; round < rounds; ++round)
        with_large_array(), with_growing_array(100 << round), global_sum();
}

#ifdef __x86_64__
/* It moves the stack pointer and does not tell the unwind tables, as OpenBLAS's kernels do. */
void assembly_loop(long count);
__asm__(
    ".text; .type assembly_loop, @function; assembly_loop: .cfi_startproc; push %rbx; mov %rsp, %rbx;"
    "sub $4000, %rsp; and $-64, %rsp; 1: dec %rdi; jnz 1b; mov %rbx, %rsp; pop %rbx; ret;"
    ".cfi_endproc; .size assembly_loop, .-assembly_loop");
#else
#define assembly_loop(count) abort()
#endif

NAMED void assembly(void) {
    for (const double end = cpu_seconds() + 0.2; cpu_seconds() < end;) assembly_loop(1000000);
}

static void on_signal(int number) {
    relax(0.2);
    sink = number;
}

NAMED void handler(void) {
    signal(SIGUSR1, on_signal);
    raise(SIGUSR1);
    ++sink;
}

NAMED void recurse(int depth) {  // NOLINT(misc-no-recursion)
    depth == 0 ? relax(0.2) : recurse(depth - 1);
    ++sink;
}

NAMED void too_deep(void) {
    recurse(2000);
}

NAMED void sweep(double seconds) {
#pragma omp parallel num_threads(2)
    {
        relax(seconds);
#pragma omp barrier
        ++sink;
    }
    ++sink;
}

NAMED void forward(void) {
    sweep(0.005);
    ++sink;
}

NAMED void backward(void) {
    sweep(0.015);
    ++sink;
}

NAMED void two_forks(void) {
    for (int round = 0; round < rounds; ++round) forward(), backward();
}

NAMED void copy_halo(int times) {
    static char from[1 << 20];
    static char to[sizeof from];
    void* (*volatile copy)(void*, const void*, size_t) = memcpy;
    while (times-- > 0) copy(to, from, sizeof to); /* the copy */
}

NAMED void library_routine(void) {
    for (int round = 0; round < rounds; ++round) {
        for (const double end = cpu_seconds() + (rank == 1 ? 0.03 : 0.002); cpu_seconds() < end;)
            copy_halo(10);
        global_sum();
    }
}

NAMED void* assist(void* unused) {
    SPIN(rank == 1 ? 0.03 : 0.008);
    return unused;
}

NAMED void plain_threads(void) {
    for (int round = 0; round < rounds; ++round) {
        pthread_t thread;
        relax(0.002);
        REQUIRE(pthread_create(&thread, NULL, assist, NULL) == 0 && pthread_join(thread, NULL) == 0);
        global_sum();
    }
}

NAMED void* blink(void* unused) {
    return unused;
}

NAMED void* load_plugin(void* unused) {
    (void)unused;
    return dlopen("./plugin.so", RTLD_NOW);
}

NAMED void churn(void) {
    for (int round = 0; round < 5000; ++round) {
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, blink, NULL) == 0 && pthread_join(thread, NULL) == 0);
    }
    pthread_t loader;
    void* library = NULL;
    REQUIRE(pthread_create(&loader, NULL, load_plugin, NULL) == 0 && pthread_join(loader, &library) == 0 &&
            library != NULL);
    ((void (*)(double))dlsym(library, "plugin_work"))(0.2);
    relax(0.1);
}

static pthread_barrier_t all_started;

NAMED void* crowd_member(void* unused) {
    pthread_barrier_wait(&all_started);
    SPIN(0.004);
    pthread_barrier_wait(&all_started);
    return unused;
}

NAMED void crowd(void) {
    pthread_t threads[256];
    pthread_barrier_init(&all_started, NULL, 257);
    for (int index = 0; index < 256; ++index)
        REQUIRE(pthread_create(&threads[index], NULL, crowd_member, NULL) == 0);
    usleep(300000);
    pthread_barrier_wait(&all_started);
    pthread_barrier_wait(&all_started);
    for (int index = 0; index < 256; ++index) pthread_join(threads[index], NULL);
}

NAMED void* queued_worker(void* unused) {
    SPIN(0.012);
    return unused;
}

/* Most are ready to run long before they get a CPU. */
NAMED void queue_of_threads(void) {
    pthread_t threads[48];
    for (int index = 0; index < 48; ++index)
        REQUIRE(pthread_create(&threads[index], NULL, queued_worker, NULL) == 0);
    for (int index = 0; index < 48; ++index) pthread_join(threads[index], NULL);
}

NAMED void nap(void) {
    usleep(30000); /* the sleep */
    ++sink;
}

NAMED void draw_numbers(void) {
    static char numbers[1 << 18];
    for (const double end = cpu_seconds() + 0.03; cpu_seconds() < end;)
        REQUIRE(getrandom(numbers, sizeof numbers, 0) > 0);
    ++sink;
}

NAMED void all_states(void) {
    for (int round = 0; round < rounds; ++round) relax(0.02), draw_numbers(), nap(), global_sum();
}

NAMED void long_stretch(void) {
    relax(1);
}

NAMED void killed(void) {
    predictor();
    corrector();
    relax(0.3);
    raise(SIGKILL);
}

/* Many buffers of records. */
NAMED void chatty(void) {
    for (int round = 0; round < 2 * rounds; ++round) {
        predictor();
        for (int call = 0; call < 20000; ++call) MPI_Barrier(MPI_COMM_SELF);
    }
}

int main(int argc, char** argv) {
    const struct Scenario scenarios[] = {
        SCENARIO(two_callers),   SCENARIO(two_halves),   SCENARIO(large_frames), SCENARIO(assembly),
        SCENARIO(handler),       SCENARIO(too_deep),     SCENARIO(two_forks),    SCENARIO(library_routine),
        SCENARIO(plain_threads), SCENARIO(churn),        SCENARIO(crowd),        SCENARIO(queue_of_threads),
        SCENARIO(all_states),    SCENARIO(long_stretch), SCENARIO(killed),       SCENARIO(chatty)};
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
