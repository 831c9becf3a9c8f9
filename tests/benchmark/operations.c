/* operations NAME COUNT: repeats one operation, and prints the nanoseconds that each took. */

#include <fcntl.h>
#include <mpi.h>
#include <omp.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

#include "preload/phases/api/rankscope.h"
#include "tests/benchmark/clock_alone.h"
#include "tests/support/scenarios.h"

static long count;
static int rank;

static void ping_pong(void) {
    int value = 0;
    for (long message = 0; message < count; ++message) {
        if (message % 2 == rank) {
            MPI_Send(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD);
        } else {
            MPI_Recv(&value, 1, MPI_INT, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
}

static void allreduce(void) {
    double value = 1;
    double sum = 0;
    for (long call = 0; call < count; ++call)
        MPI_Allreduce(&value, &sum, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void phase(void) {
    for (long call = 0; call < count; ++call) {
        rankscope_begin("pressure solver");
        rankscope_end();
    }
}

static void requests(void) {
    int out = 0;
    int in = 0;
    for (long call = 0; call < count; call += 3) {
        MPI_Request pair[2];
        MPI_Irecv(&in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &pair[0]);
        MPI_Isend(&out, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &pair[1]);
        MPI_Waitall(2, pair, MPI_STATUSES_IGNORE);
    }
}

/* Messages to oneself match in order, so MPI's own cost for each does not grow with their number. */
static void keep_open(int open) {
    MPI_Request* all = malloc(open * sizeof(MPI_Request));
    int* in = malloc(open * sizeof(int));
    int out = 0;
    for (long done = 0; done < count; done += open) {
        for (int index = 0; index < open; index += 2)
            MPI_Irecv(&in[index], 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &all[index]);
        for (int index = 1; index < open; index += 2)
            MPI_Isend(&out, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &all[index]);
        MPI_Waitall(open, all, MPI_STATUSES_IGNORE);
    }
    free(in);
    free(all);
}

static void few_open(void) {
    keep_open(10);
}

static void many_open(void) {
    keep_open(100000);
}

static void failed_test(void) {
    int in = 0;
    int done = 0;
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, rank, 0, MPI_COMM_WORLD, &request);
    for (long call = 0; call < count; ++call) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    MPI_Cancel(&request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void failed_probe(void) {
    int found = 0;
    for (long call = 0; call < count; ++call)
        MPI_Iprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &found, MPI_STATUS_IGNORE);
}

static void parallel_region(void) {
    for (long region = 0; region < count; ++region) {
#pragma omp parallel num_threads(2)
        __asm__ volatile("");
    }
}

static inline void make_empty_task(void) {
    read_clock();
#pragma omp task
    {
        read_clock();
        __asm__ volatile("");
        read_clock();
    }
}

/* In a team of one, each task runs at once, so that no contention for the queue hides the tracer's cost. */
static void task(void) {
#pragma omp parallel num_threads(1)
    for (long index = 0; index < count; ++index) make_empty_task();
}

static void queue_and_run_tasks(void) {
    for (long index = 0; index < count; ++index) {
        make_empty_task();
        if (index % 32 == 31) {
#pragma omp taskwait
        }
    }
}

/* A team of one would not queue them. The second thread sleeps, so that nothing competes for the queue. */
static void queued_task(void) {
    atomic_int done = 0;
#pragma omp parallel num_threads(2)
    if (omp_get_thread_num() == 0) {
        queue_and_run_tasks();
        atomic_store(&done, 1);
    } else {
        while (!done) usleep(100);
    }
}

/* Each of two threads queues tasks, and soon runs them itself or has them stolen. */
static void two_producers(void) {
#pragma omp parallel num_threads(2)
    queue_and_run_tasks();
}

/* One thread makes all tasks, and the other runs those that it can get. */
static void one_producer(void) {
#pragma omp parallel num_threads(2)
#pragma omp single
    for (long index = 0; index < count; ++index) make_empty_task();
}

static void put(void) {
    int* memory = NULL;
    MPI_Win window;
    MPI_Win_allocate(sizeof rank, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &memory, &window);
    MPI_Win_lock_all(0, window);
    for (long call = 0; call < count; call += 2) {
        MPI_Put(&rank, 1, MPI_INT, 0, 0, 1, MPI_INT, window);
        MPI_Win_flush(0, window);
    }
    MPI_Win_unlock_all(window);
    MPI_Win_free(&window);
}

static void file_read(void) {
    int value = 0;
    MPI_File file;
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);
    MPI_File_write(file, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    for (long call = 0; call < count; ++call)
        MPI_File_read_at(file, 0, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
}

static void print_to_file(void) {
    FILE* file = fopen("data", "w");
    for (long call = 0; call < count; ++call) fprintf(file, "%d\n", (int)(call % 100));
    fclose(file);
}

static void write_to_file(void) {
    const int file = creat("data", 0600);
    for (long call = 0; call < count; ++call) REQUIRE(write(file, "x", 1) == 1);
    close(file);
}

static void put_characters(void) {
    FILE* file = fopen("data", "w");
    for (long call = 0; call < count; ++call) fputc('x', file);
    fclose(file);
}

static void open_and_close(void) {
    close(creat("data", 0600));
    for (long call = 0; call < count; call += 2) close(open("data", O_RDONLY));
}

static void new_communicator(void) {
    for (long call = 0; call < count; call += 2) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_WORLD, &comm);
        MPI_Comm_free(&comm);
    }
}

static void many_communicators(void) {
    static MPI_Comm comms[5000];
    for (int index = 0; index < 5000; ++index) MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
    for (long call = 0; call < count; ++call) MPI_Barrier(comms[call * 7 % 5000]);
}

/* Each of the last bits of `path` chooses one of two call sites. With an array, frames differ in size. */
#define DESCEND(name, frame)                                            \
    __attribute__((noinline)) static void name(long path, int levels) { \
        frame;                                                          \
        if (levels == 0) {                                              \
            MPI_Barrier(MPI_COMM_WORLD);                                \
        } else if (path % 2 == 0) {                                     \
            name(path / 2, levels - 1);                                 \
            __asm__ volatile("nop");                                    \
        } else {                                                        \
            name(path / 2, levels - 1);                                 \
        }                                                               \
        __asm__ volatile("");                                           \
    }
DESCEND(descend, )
DESCEND(descend_with_array, char array[16 + path % 256]; __asm__ volatile("" : : "r"(array)))

static long random_bits(void) {
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return state >> 12;
}

static void paths_in_turn(void) {
    for (long call = 0; call < count; ++call) descend(call << 2, 14);
}

static void few_random_paths(void) {
    for (long call = 0; call < count; ++call) descend(random_bits() << 10, 14);
}

static void many_random_paths(void) {
    for (long call = 0; call < count; ++call) descend(random_bits(), 14);
}

static void growing_frames(void) {
    for (long call = 0; call < count; ++call) descend_with_array(random_bits(), 4);
}

__attribute__((noinline)) static void recurse(long depth) {
    MPI_Barrier(MPI_COMM_WORLD);
    if (depth > 1) recurse(depth - 1);
    __asm__ volatile("");
}

static void deep_recursion(void) {
    for (long call = 0; call < count; call += 10000) recurse(10000);
}

#define TEN_TIMES(code) code code code code code code code code code code

static void many_sites(void) {
    for (long call = 0; call < count; call += 10000) {
        TEN_TIMES(TEN_TIMES(TEN_TIMES(TEN_TIMES(MPI_Barrier(MPI_COMM_WORLD);))))
    }
}

static void two_threads(void) {
    MPI_Comm comms[2];
    for (int index = 0; index < 2; ++index) MPI_Comm_dup(MPI_COMM_WORLD, &comms[index]);
#pragma omp parallel for num_threads(2)
    for (int thread = 0; thread < 2; ++thread) {
        for (long call = 0; call < count; ++call) MPI_Barrier(comms[thread]);
    }
}

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static double longest; /* printed in place of the mean, and in microseconds */

static void longest_call(void) {
    for (long call = 0; call < count; ++call) {
        const double start = nanoseconds();
        MPI_Barrier(MPI_COMM_WORLD);
        const double length = nanoseconds() - start;
        if (length > longest) longest = length;
    }
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(ping_pong),
                                                SCENARIO(allreduce),
                                                SCENARIO(phase),
                                                SCENARIO(requests),
                                                SCENARIO(few_open),
                                                SCENARIO(many_open),
                                                SCENARIO(failed_test),
                                                SCENARIO(failed_probe),
                                                SCENARIO(parallel_region),
                                                SCENARIO(task),
                                                SCENARIO(queued_task),
                                                SCENARIO(two_producers),
                                                SCENARIO(one_producer),
                                                SCENARIO(put),
                                                SCENARIO(file_read),
                                                SCENARIO(print_to_file),
                                                SCENARIO(write_to_file),
                                                SCENARIO(put_characters),
                                                SCENARIO(open_and_close),
                                                SCENARIO(new_communicator),
                                                SCENARIO(many_communicators),
                                                SCENARIO(paths_in_turn),
                                                SCENARIO(few_random_paths),
                                                SCENARIO(many_random_paths),
                                                SCENARIO(growing_frames),
                                                SCENARIO(deep_recursion),
                                                SCENARIO(many_sites),
                                                SCENARIO(longest_call),
                                                SCENARIO(two_threads)};
    int provided = 0;
    MPI_Init_thread(&argc, &argv,
                    strcmp(argv[1], "two_threads") == 0 ? MPI_THREAD_MULTIPLE : MPI_THREAD_SINGLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    count = atol(argv[2]);
    MPI_Barrier(MPI_COMM_WORLD);
    const double start = nanoseconds();
    RUN_SCENARIO(scenarios, argv[1]);
    if (rank == 0)
        printf("each: %f\n", longest > 0 ? longest / 1000 : (nanoseconds() - start) / (double)count);
    return MPI_Finalize();
}
