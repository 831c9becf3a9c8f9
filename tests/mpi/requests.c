#include <pthread.h>
#include <unistd.h>

#include "tests/mpi/program.h"

static void persistent(void) {
    static char space[1 << 16];
    MPI_Buffer_attach(space, sizeof space);
    MPI_Request requests[4];
    if (rank == 0) {
        MPI_Send_init(buffer, 1, MPI_INT, 1, 1, MPI_COMM_WORLD, &requests[0]);
        /* Too long to go at once, so Open MPI swaps the handle at the next start. */
        MPI_Bsend_init(buffer, 2000, MPI_INT, 1, 2, MPI_COMM_WORLD, &requests[1]);
        MPI_Ssend_init(buffer, 3, MPI_INT, 1, 3, MPI_COMM_WORLD, &requests[2]);
    } else {
        static int in[3][2000];
        for (int index = 0; index < 3; ++index)
            MPI_Recv_init(in[index], 2000, MPI_INT, MPI_ANY_SOURCE, index + 1, MPI_COMM_WORLD,
                          &requests[index]);
    }
    MPI_Send_init(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[3]);
    MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    for (int round = 0; round < 3; ++round) {
        MPI_Start(&requests[1]);
        MPI_Wait(&requests[1], MPI_STATUS_IGNORE);
        if (rank == 1 && round == 0) work(0.02);
    }
    for (int round = 0; round < 2; ++round) {
        MPI_Startall(4, requests);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    for (int index = 0; index < 4; ++index) MPI_Request_free(&requests[index]);
}

static void matched(void) {
    MPI_Comm reversed;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    MPI_Comm_set_name(reversed, "reversed");
    MPI_Message messages[2];
    MPI_Request request;
    if (rank == 0) {
        MPI_Send(buffer, 1, MPI_INT, 0, 1, reversed);
        send_ints(2, 2);
    } else {
        MPI_Mprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, reversed, &messages[0], MPI_STATUS_IGNORE);
        for (int found = 0; !found;)
            MPI_Improbe(0, 2, MPI_COMM_WORLD, &found, &messages[1], MPI_STATUS_IGNORE);
        MPI_Imrecv(buffer, 9, MPI_INT, &messages[1], &request);
        MPI_Mrecv(buffer + 9, 9, MPI_INT, &messages[0], MPI_STATUS_IGNORE);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MPI_Mprobe(MPI_PROC_NULL, 0, MPI_COMM_WORLD, &messages[0], MPI_STATUS_IGNORE);
    MPI_Mrecv(buffer, 1, MPI_INT, &messages[0], MPI_STATUS_IGNORE);
}

static void freed_early(void) {
    MPI_Comm comm;
    MPI_Datatype triple;
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_contiguous(3, MPI_INT, &triple);
    MPI_Type_commit(&triple);
    if (rank == 0) MPI_Isend(buffer, 2, triple, 1, 1, comm, &request);
    if (rank == 1) MPI_Irecv(buffer, 5, triple, 0, 1, comm, &request);
    MPI_Type_free(&triple);
    MPI_Comm_free(&comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);

    MPI_Irecv(buffer, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &request);
    MPI_Cancel(&request);
    MPI_Request_free(&request);
    MPI_Barrier(MPI_COMM_WORLD);

    MPI_Isend(buffer, 1, MPI_INT, 1 - rank, 2, MPI_COMM_WORLD, &request);
    MPI_Request_free(&request);
    receive_ints(2);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* The first message with tag 1 goes to a receive that nobody waits for. */
static void freed_receive(void) {
    MPI_Request request;
    if (rank == 1) {
        MPI_Irecv(buffer, 9, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
        MPI_Request_free(&request);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) send_ints(1, 1), send_ints(2, 1), send_ints(3, 2);
    if (rank == 1) receive_ints(1), receive_ints(2);
}

static void truncated(void) {
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    if (rank == 0) {
        send_ints(5, 1), send_ints(6, 1), send_ints(7, 1);
        return;
    }
    MPI_Request request;
    REQUIRE(MPI_Recv(buffer, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    MPI_Irecv(buffer, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, &request);
    REQUIRE(MPI_Wait(&request, MPI_STATUS_IGNORE) != MPI_SUCCESS);
    receive_ints(1);
}

/* Each block of both types lies on the same megabyte, which is legal to send but not to receive. */
static void over_two_gibibytes(void) {
    static char megabyte[1 << 20];
    MPI_Datatype huge;
    MPI_Request request;
    MPI_Type_create_hvector(4097, sizeof megabyte, 0, MPI_BYTE, &huge);
    MPI_Type_commit(&huge);
    MPI_Isend(megabyte, 1, huge, 0, 1, MPI_COMM_SELF, &request);
    MPI_Recv(megabyte, 1, huge, 0, 1, MPI_COMM_SELF, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void many_communicators(void) {
    for (int round = 0; round < 100000; ++round) {
        MPI_Comm comm;
        MPI_Comm_dup(MPI_COMM_SELF, &comm);
        if (round == 99999) MPI_Sendrecv_replace(buffer, 1, MPI_INT, 0, 1, 0, 1, comm, MPI_STATUS_IGNORE);
        MPI_Comm_free(&comm);
    }
}

enum { thread_count = 3, per_thread = 50 };
static MPI_Request handed_over[thread_count][2 * per_thread];
static pthread_barrier_t all_posted;

/* Each thread completes what the next has posted. */
static void* post_and_complete(void* argument) {
    static int in[thread_count][per_thread][thread_count];
    const int thread = (int)(size_t)argument;
    for (int index = 0; index < per_thread; ++index) {
        MPI_Irecv(in[thread][index], thread_count, MPI_INT, 0, thread, MPI_COMM_SELF,
                  &handed_over[thread][index]);
        MPI_Isend(buffer, thread + 1, MPI_INT, 0, thread, MPI_COMM_SELF,
                  &handed_over[thread][per_thread + index]);
    }
    pthread_barrier_wait(&all_posted);
    MPI_Waitall(2 * per_thread, handed_over[(thread + 1) % thread_count], MPI_STATUSES_IGNORE);
    return NULL;
}

static void threads(void) {
    pthread_t all[thread_count];
    pthread_barrier_init(&all_posted, NULL, thread_count);
    for (size_t thread = 0; thread < thread_count; ++thread)
        pthread_create(&all[thread], NULL, post_and_complete, (void*)thread);
    for (int thread = 0; thread < thread_count; ++thread) pthread_join(all[thread], NULL);
}

static int on_delete(MPI_Comm comm, int key, void* value, void* state) {
    (void)comm, (void)key, (void)value, (void)state;
    if (rank == 1) receive_ints(1);
    /* The optimiser makes this a tail call. */
    return rank == 0 ? MPI_Send(buffer, 4, MPI_INT, 1, 1, MPI_COMM_WORLD) : MPI_SUCCESS;
}

static void callbacks(void) {
    int key = 0;
    MPI_Comm comm;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Comm_set_attr(comm, key, NULL);
    MPI_Comm_free(&comm);
    MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL);
}

static void spawn(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        MPI_Recv(buffer, 1, MPI_INT, rank, 1, other, MPI_STATUS_IGNORE);
    } else {
        char self[4096] = "";
        REQUIRE(readlink("/proc/self/exe", self, sizeof self - 1) > 0);
        MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
        if (MPI_Comm_spawn(self, (char*[]){"spawn", NULL}, 2, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &other,
                           MPI_ERRCODES_IGNORE) != MPI_SUCCESS) {
            lacks("a working MPI_Comm_spawn");
            return;
        }
        MPI_Send(buffer, 1, MPI_INT, rank, 1, other);
        MPI_Sendrecv_replace(buffer, 2, MPI_INT, 1 - rank, 2, 1 - rank, 2, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    MPI_Comm_disconnect(&other);
}

static void neighbours(void) {
    MPI_Comm line;
    MPI_Comm one_way;
    MPI_Request request;
    MPI_Cart_create(MPI_COMM_WORLD, 1, (int[]){2}, (int[]){0}, 0, &line);
    MPI_Neighbor_allgather(buffer, 3, MPI_INT, buffer + 8, 3, MPI_INT, line);
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, rank, (int[]){0}, (int[]){1}, 1 - rank, (int[]){1},
                                   (int[]){1}, MPI_INFO_NULL, 0, &one_way);
    MPI_Ineighbor_alltoallv(buffer, (int[]){5}, (int[]){0}, MPI_INT, buffer + 8, (int[]){5}, (int[]){0},
                            MPI_INT, one_way, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void version_4(void) {
#if MPI_VERSION >= 4
    MPI_Request request;
    if (rank == 0) MPI_Send_c(buffer, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    if (rank == 1) MPI_Recv_c(buffer, 9, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Alltoallv_c(buffer, (MPI_Count[]){2, 2}, (MPI_Aint[]){0, 2}, MPI_INT, buffer + 8, (MPI_Count[]){2, 2},
                    (MPI_Aint[]){0, 2}, MPI_INT, MPI_COMM_WORLD);

    MPI_Allreduce_init(buffer, buffer + 8, 3, MPI_INT, MPI_SUM, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    for (int round = 0; round < 2; ++round) MPI_Start(&request), MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);

    if (rank == 0) MPI_Psend_init(buffer, 4, 2, MPI_INT, 1, 2, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    if (rank == 1) MPI_Precv_init(buffer, 4, 2, MPI_INT, 0, 2, MPI_COMM_WORLD, MPI_INFO_NULL, &request);
    MPI_Start(&request);
    if (rank == 0) MPI_Pready_range(0, 3, request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Request_free(&request);
#else
    lacks("MPI 4");
#endif
}

static void exchange(void) {
#if MPI_VERSION >= 4
    MPI_Request request;
    MPI_Isendrecv(buffer, 1 + rank, MPI_INT, 1 - rank, 3, buffer + 8, 8, MPI_INT, 1 - rank, 3, MPI_COMM_WORLD,
                  &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
#else
    lacks("MPI 4");
#endif
}

MAIN(SCENARIO(persistent), SCENARIO(matched), SCENARIO(freed_early), SCENARIO(freed_receive),
     SCENARIO(truncated), SCENARIO(over_two_gibibytes), SCENARIO(many_communicators), SCENARIO(threads),
     SCENARIO(callbacks), SCENARIO(spawn), SCENARIO(neighbours), SCENARIO(version_4), SCENARIO(exchange))
