/* Programs for two ranks, or one rank with two threads, that each lose time to one cause:
 * causes NAME [mended] [STEPS]. The mended one does the same work. */
#include <mpi.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int rank;
static int mended;
static int step;
static int steps = 100;
static char buffer[1 << 20];

static inline double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e3 + (double)time.tv_nsec / 1e6;
}

/* They work by the clock, so a busy machine changes little. */
#define WORK(name)                                                   \
    __attribute__((noinline)) void name(double milliseconds) {       \
        for (const double end = now() + milliseconds; now() < end;)  \
            for (volatile int turn = __LINE__; turn < 2000;) ++turn; \
    }
WORK(solve)
WORK(refine)
WORK(search_history)
WORK(write_output)

static void sum(void) {
    double value = 1;
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

static void send(int bytes) {
    MPI_Send(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD);
}

static void receive(int bytes) {
    MPI_Recv(buffer, bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange(void) {
    MPI_Sendrecv_replace(buffer, 8, MPI_BYTE, 1 - rank, 0, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void uneven(void) {
    solve(2);
    refine(mended ? 2 : rank == 0 ? 4 : 0);
    exchange();
    refine(mended ? 0.5 : rank == 0 ? 1 : 0);
    sum();
}

static void moving(void) {
    solve(2);
    refine(mended ? 2 : rank == step % 2 ? 4 : 0);
    sum();
}

static void moving_halo(void) {
    solve(2);
    refine(mended ? 2 : rank == step / 10 % 2 ? 4 : 0);
    exchange();
}

static void chain(void) {
    if (mended) solve(3);
    if (rank == 1) receive(8);
    if (!mended) solve(3);
    send(8);
    if (rank == 0) receive(8);
}

static void tiny_messages(void) {
    solve(1);
    const int messages = mended ? 1 : 2000;
    for (int message = 0; message < messages; ++message) {
        if (rank == 1) receive(16000 / messages);
        send(16000 / messages);
        if (rank == 0) receive(16000 / messages);
    }
}

static void tiny_collectives(void) {
    solve(1);
    const int calls = mended ? 1 : 2000;
    for (int call = 0; call < calls; ++call)
        MPI_Allreduce(MPI_IN_PLACE, buffer, 2000 / calls, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
}

static void barrier(void) {
    solve(rank == 0 ? 3 : 1);
    if (!mended) MPI_Barrier(MPI_COMM_WORLD);
    refine(rank == 1 ? 3 : 1);
    sum();
}

static void blocking_send(void) {
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0 && mended) MPI_Isend(buffer, 1 << 16, MPI_BYTE, 1, 0, MPI_COMM_WORLD, &request);
    if (rank == 0 && !mended) send(1 << 16);
    solve(3);
    if (rank == 1) receive(1 << 16);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    sum();
}

static void growing(void) {
    solve(2);
    search_history(mended ? 0 : 8.0 * step / steps);
    sum();
}

static void spikes(void) {
    solve(3);
    if (!mended && step % 10 == 9) write_output(20);
    sum();
}

static MPI_Comm ring;
static void neighbours(void) {
    if (step == 0) MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){1}, 0, &ring);
    solve(2);
    refine(mended ? 2 : rank == 1 ? 4 : 0);
    MPI_Neighbor_allgather(buffer, 8, MPI_BYTE, buffer + 8, 8, MPI_BYTE, ring);
}

static MPI_Win window;
static void window_lock(void) {
    void* base = NULL;
    if (step == 0) MPI_Win_allocate(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &window);
    solve(1);
    if (mended) refine(3);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Get(buffer, 8, MPI_BYTE, 0, 0, 8, MPI_BYTE, window);
    MPI_Win_flush(0, window);
    if (!mended) refine(3);
    MPI_Win_unlock(0, window);
    if (step == steps - 1) MPI_Win_free(&window);
}

static MPI_File file;
static void shared_file(void) {
    const int mode = MPI_MODE_CREATE | MPI_MODE_WRONLY | MPI_MODE_DELETE_ON_CLOSE;
    if (step == 0) MPI_File_open(MPI_COMM_WORLD, "field", mode, MPI_INFO_NULL, &file);
    solve(2);
    refine(mended ? 2 : rank == 1 ? 4 : 0);
    MPI_File_write_at_all(file, 64L * rank, buffer, 64, MPI_BYTE, MPI_STATUS_IGNORE);
    if (step == steps - 1) MPI_File_close(&file);
}

static void uneven_threads(void) {
#pragma omp parallel
    {
        solve(2);
        refine(mended ? 2 : omp_get_thread_num() == 1 ? 4 : 0);
    }
}

static void serial_code(void) {
    if (!mended) refine(4);
#pragma omp parallel
    {
        solve(2);
        if (mended) refine(2);
    }
}

static void critical(void) {
#pragma omp parallel
    {
        solve(1);
        if (mended) refine(2);
#pragma omp critical
        refine(mended ? 0 : 2);
    }
}

static void ordered(void) {
#pragma omp parallel for ordered schedule(static, 1)
    for (int part = 0; part < 4; ++part) {
        solve(0.5);
        if (mended) refine(1);
#pragma omp ordered
        refine(mended ? 0 : 1);
    }
}

static void taskwait(void) {
#pragma omp parallel
#pragma omp single
    {
#pragma omp task
        refine(mended ? 3 : 5);
        solve(mended ? 3 : 1);
#pragma omp taskwait
    }
}

static void short_regions(void) {
    solve(0.01);
#pragma omp parallel
    solve(1);
    for (int region = 0; region < (mended ? 1 : 1500); ++region) {
#pragma omp parallel
        for (volatile int turn = 0; turn < (mended ? 1500 : 1) * 50;) ++turn;
    }
}

static void healthy(void) {
    solve(3);
    exchange();
    refine(step % 20 == 0 ? 4 : 1);
    sum();
}

#define PROGRAM(name) \
    { #name, name }
static const struct {
    const char* name;
    void (*step)(void);
} programs[] = {
    PROGRAM(uneven),        PROGRAM(moving),      PROGRAM(moving_halo),      PROGRAM(chain),
    PROGRAM(tiny_messages), PROGRAM(barrier),     PROGRAM(tiny_collectives), PROGRAM(blocking_send),
    PROGRAM(growing),       PROGRAM(spikes),      PROGRAM(uneven_threads),   PROGRAM(serial_code),
    PROGRAM(critical),      PROGRAM(healthy),     PROGRAM(short_regions),    PROGRAM(neighbours),
    PROGRAM(window_lock),   PROGRAM(shared_file), PROGRAM(ordered),          PROGRAM(taskwait)};

int main(int argc, char** argv) {
    int level = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int word = 2; word < argc; ++word) {
        if (strcmp(argv[word], "mended") == 0) {
            mended = 1;
        } else {
            steps = (int)strtol(argv[word], NULL, 10);
        }
    }
    for (size_t index = 0; index < sizeof programs / sizeof *programs; ++index) {
        for (step = 0; step < steps && strcmp(argv[1], programs[index].name) == 0; ++step)
            programs[index].step();
    }
    return MPI_Finalize();
}
