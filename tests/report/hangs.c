/* Ways for ranks to hang, and healthy states that look alike. Each rank prints its process id first. */

#include <mpi.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/support/compute.h"
#include "tests/support/scenarios.h"

#define WORLD MPI_COMM_WORLD

static int rank;
static int other; /* for ranks 0 and 1 */
static int in;
static int out;

static void synchronous_sends(void) {
    if (rank == 0) MPI_Ssend(&out, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) MPI_Ssend(&out, 1, MPI_INT, 0, 0, WORLD);
    MPI_Barrier(WORLD);
}

/* One message of each rank arrives, and the other is never sent. */
static void requests(void) {
    MPI_Request open[3];
    int second = 0;
    MPI_Isend(&out, 1, MPI_INT, other, 1, WORLD, &open[0]);
    MPI_Irecv(&in, 1, MPI_INT, other, 1, WORLD, &open[1]);
    MPI_Irecv(&second, 1, MPI_INT, other, 2, WORLD, &open[2]);
    MPI_Status statuses[3];
    MPI_Waitall(3, open, statuses);
}

static void any_source(void) {
    MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, MPI_STATUS_IGNORE);
}

static void collectives(void) {
    if (rank == 0) MPI_Allreduce(&out, &in, 1, MPI_INT, MPI_SUM, WORLD);
    if (rank == 1) MPI_Barrier(WORLD); /* alone */
}

static void never_done(void* in_values, void* sums, int* count, MPI_Datatype* type) {
    (void)in_values, (void)sums, (void)count, (void)type;
    compute(1000);
}

/* Rank 1 has left the reduction, and waits for its root in the next collective. */
static void slow_reduction(void) {
    MPI_Op operation;
    MPI_Op_create(never_done, 1, &operation);
    MPI_Reduce(&out, &in, 1, MPI_INT, operation, 0, WORLD);
    MPI_Barrier(WORLD);
}

static void finalized(void) {
    if (rank == 0) MPI_Recv(&in, 1, MPI_INT, 1, 7, WORLD, MPI_STATUS_IGNORE);
}

static void test_for_ever(double work) {
    MPI_Request request;
    MPI_Irecv(&in, 1, MPI_INT, other, 0, WORLD, &request);
    for (int done = 0; !done; MPI_Test(&request, &done, MPI_STATUS_IGNORE)) {
        if (work > 0) compute(work);
    }
}

static void polls(void) {
    test_for_ever(0);
}

static void probes_and_sleeps(void) {
    for (int found = 0; !found; usleep(10000)) MPI_Iprobe(other, 0, WORLD, &found, MPI_STATUS_IGNORE);
}

static void works_between_polls(void) {
    test_for_ever(0.01);
}

static void exchanges(void) {
    for (;;) MPI_Sendrecv(&out, 1, MPI_INT, other, 0, &in, 1, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
}

/* The kernel needs some 50 ms to free this much memory, so the rank takes as long to die. */
static void large_ping_pong(void) {
    enum { bytes = 1 << 29 };
    char* memory = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory != MAP_FAILED);
    madvise(memory, bytes, MADV_NOHUGEPAGE);
    memset(memory, 1, bytes);
    for (int turn = rank;; turn = 1 - turn) {
        if (turn == 0) MPI_Send(&out, 1, MPI_INT, other, 0, WORLD);
        if (turn == 1) MPI_Recv(&in, 1, MPI_INT, other, 0, WORLD, MPI_STATUS_IGNORE);
    }
}

/* Rank 1's request to rank 0 is done but still open, and rank 0 waits for rank 1. Both wait for rank 2. */
static void slow_neighbour(void) {
    MPI_Request open[2];
    MPI_Status statuses[2];
    if (rank == 0) MPI_Send(&out, 1, MPI_INT, 1, 0, WORLD);
    if (rank == 1) {
        MPI_Irecv(&in, 1, MPI_INT, 0, 0, WORLD, &open[0]);
        MPI_Irecv(&out, 1, MPI_INT, 2, 0, WORLD, &open[1]);
        MPI_Waitall(2, open, statuses);
    }
    if (rank == 2) sleep(100);
    MPI_Barrier(WORLD);
}

/* Two gigabytes each way, byte by byte, which takes MPI many seconds. */
static void long_transfer(void) {
    enum { pages = 4096, page = 4096 };
    char* from = calloc(pages, page);
    char* to = calloc(pages, page);
    MPI_Datatype column;
    MPI_Datatype again;
    MPI_Type_vector(pages, 1, page, MPI_BYTE, &column);
    MPI_Type_create_resized(column, 0, 0, &again);
    MPI_Type_commit(&again);
    MPI_Request request;
    MPI_Isend(from, 500000, again, other, 0, WORLD, &request);
    MPI_Recv(to, 500000, again, other, 0, WORLD, MPI_STATUS_IGNORE);
    abort();
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(synchronous_sends), SCENARIO(requests),
                                                SCENARIO(any_source),        SCENARIO(collectives),
                                                SCENARIO(finalized),         SCENARIO(polls),
                                                SCENARIO(probes_and_sleeps), SCENARIO(works_between_polls),
                                                SCENARIO(exchanges),         SCENARIO(large_ping_pong),
                                                SCENARIO(slow_neighbour),    SCENARIO(long_transfer),
                                                SCENARIO(slow_reduction)};
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    other = 1 - rank;
    MPI_Barrier(WORLD);
    printf("%d\n", getpid());
    fflush(stdout);
    RUN_SCENARIO(scenarios, argv[1]);
    return MPI_Finalize();
}
