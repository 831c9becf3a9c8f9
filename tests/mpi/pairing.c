/* Rank 1 is late for every collective. Each rank prints when it came to those that it records. */

#include <pthread.h>
#include <time.h>
#include <unistd.h>

#include "tests/mpi/program.h"

static MPI_Win window;
static MPI_Request prepared[2];
static int is_paused;

static struct Arrival {
    const char* name;
    int round;
    struct timespec time;
} arrivals[100];
static int arrived;

static void arrive(const char* name, int round) {
    if (rank == 1) usleep(20000);
    if (is_paused) return;
    arrivals[arrived] = (struct Arrival){name, round, {0, 0}};
    clock_gettime(CLOCK_MONOTONIC, &arrivals[arrived++].time);
}

/* A write wakes the launcher, which may take the core, so none comes between an arrival and its call. There
 * is one for each line, so that those of the ranks do not mix. */
__attribute__((destructor)) static void print_arrivals(void) {
    for (const struct Arrival* each = arrivals; each < arrivals + arrived; ++each)
        dprintf(STDOUT_FILENO, "%s %d %d %ld.%09ld\n", each->name, each->round, rank, (long)each->time.tv_sec,
                each->time.tv_nsec);
}

static void reduce(int round) {
    arrive("MPI_Allreduce", round);
    MPI_Allreduce(buffer, buffer + 1, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
}

static void post_and_wait(int round) {
    MPI_Request request;
    arrive("MPI_Wait", round);
    MPI_Ibarrier(MPI_COMM_WORLD, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void duplicate(int round) {
    MPI_Comm copy;
    arrive("MPI_Comm_dup", round);
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_free(&copy);
}

static void fence(int round) {
    arrive("MPI_Win_fence", round);
    MPI_Win_fence(0, window);
}

/* The ranks start the two in different orders. Only the first is waited for before the other is late too. */
static void start_both(int round) {
    if (rank == 0) MPI_Start(&prepared[1]);
    arrive("MPI_Waitall", round);
    MPI_Start(&prepared[0]);
    MPI_Waitall(1, prepared, MPI_STATUSES_IGNORE);
    arrive("MPI_Wait", round);
    if (rank == 1) MPI_Start(&prepared[1]);
    MPI_Wait(&prepared[1], MPI_STATUS_IGNORE);
}

static void* reduce_there(void* round) {
    reduce(*(int*)round);
    return NULL;
}

static void reduce_on_either_thread(int round) {
    pthread_t thread;
    if (round % (2 + rank) == 0) {
        reduce(round);
        return;
    }
    pthread_create(&thread, NULL, reduce_there, &round);
    pthread_join(thread, NULL);
}

/* Rank 0 pauses for longer, so its nth record is of a later operation than rank 1's. */
static void with_pauses(void (*step)(int)) {
    for (int round = 0; round < 14; ++round) {
        is_paused = rank == 0 ? round >= 1 && round < 5 : round == 2;
        MPI_Pcontrol(!is_paused);
        step(round);
    }
}

static void pauses(void) {
    MPI_Win_create(buffer, sizeof buffer, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &window);
    with_pauses(reduce);
    with_pauses(post_and_wait);
    with_pauses(duplicate);
    with_pauses(fence);
    MPI_Win_free(&window);
}

static void pauses_and_threads(void) {
    with_pauses(reduce_on_either_thread);
}

static void persistent(void) {
#if MPI_VERSION >= 4
    for (int index = 0; index < 2; ++index) MPI_Barrier_init(MPI_COMM_WORLD, MPI_INFO_NULL, &prepared[index]);
    with_pauses(start_both);
    for (int index = 0; index < 2; ++index) MPI_Request_free(&prepared[index]);
#else
    (void)start_both;
    lacks("persistent collectives");
#endif
}

static void steady(void) {
    for (int round = 0; round < 40; ++round) reduce(round);
}

static void messages(void) {
    for (int round = 0; round < 10; ++round) {
        arrive("MPI_Recv", round);
        rank == 1 ? send_ints(1, 0) : receive_ints(0);
    }
}

static void polls(void) {
    MPI_Request request;
    if (rank == 1) {
        usleep(400000);
        send_ints(1, 0);
        return;
    }
    MPI_Irecv(buffer, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; !done;) MPI_Test(&request, &done, MPI_STATUS_IGNORE);
}

static void gather_from_neighbours(MPI_Comm comm, int pauses) {
    for (int round = 0; round < 10; ++round) {
        if (pauses) MPI_Pcontrol(!(is_paused = round == 2 + rank));
        arrive("MPI_Neighbor_allgather", round);
        MPI_Neighbor_allgather(buffer, 1, MPI_INT, buffer + 1, 1, MPI_INT, comm);
    }
}

/* The ranks are in reverse, so that they must be translated. */
static MPI_Comm reversed(void) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    return comm;
}

static void ring(void) {
    MPI_Comm comm;
    MPI_Cart_create(reversed(), 2, (int[]){2, 1}, (int[]){1, 0}, 0, &comm);
    gather_from_neighbours(comm, 1);
}

static void graph(void) {
    MPI_Comm comm;
    MPI_Graph_create(reversed(), 2, (int[]){1, 2}, (int[]){1, 0}, 0, &comm);
    gather_from_neighbours(comm, 0);
}

/* Of three ranks, rank 0 receives from rank 1, and rank 2 has no neighbour. */
static void one_way(void) {
    MPI_Comm comm;
    MPI_Dist_graph_create_adjacent(reversed(), rank == 0, (int[]){1}, (int[]){1}, rank == 1, (int[]){2},
                                   (int[]){1}, MPI_INFO_NULL, 0, &comm);
    if (rank == 2) usleep(300000);
    gather_from_neighbours(comm, 0);
}

MAIN(SCENARIO(pauses), SCENARIO(pauses_and_threads), SCENARIO(persistent), SCENARIO(steady),
     SCENARIO(messages), SCENARIO(polls), SCENARIO(ring), SCENARIO(graph), SCENARIO(one_way))
