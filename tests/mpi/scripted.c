/* scripted FILE: carries out rounds of messages. Each line of the file is one message, as
   "round communicator sender receiver tag count send_form receive_form completion_form". */

#include "tests/mpi/completion.h"
#include "tests/mpi/program.h"

enum { most = 64, longest = 3000 };
enum SendForm { standard, synchronous, buffered, persistent_send, freed_send };
enum ReceiveForm { exact, persistent_receive, matched, matched_later };

struct Message {
    int round, communicator, sender, receiver, tag, count, send_form, receive_form, completion_form;
};

static MPI_Comm communicators[3];
static MPI_Request requests[2 * most];
static int request_count;
static int ranks;

/* The second communicator has the ranks in reverse. */
static int rank_in(int communicator, int world_rank) {
    return communicator == 1 ? ranks - 1 - world_rank : world_rank;
}

static void post_send(const struct Message* message) {
    int (*const forms[])(const void*, int, MPI_Datatype, int, int, MPI_Comm, MPI_Request*) = {
        MPI_Isend, MPI_Issend, MPI_Ibsend, MPI_Send_init, MPI_Isend};
    MPI_Request* request = &requests[request_count++];
    forms[message->send_form](buffer, message->count, MPI_INT,
                              rank_in(message->communicator, message->receiver), message->tag,
                              communicators[message->communicator], request);
    if (message->send_form == persistent_send) MPI_Start(request);
    if (message->send_form == freed_send) MPI_Request_free(request);
}

static void post_receive(const struct Message* message, int* in) {
    MPI_Comm comm = communicators[message->communicator];
    const int source = rank_in(message->communicator, message->sender);
    MPI_Message match;
    if (message->receive_form >= matched) MPI_Mprobe(source, message->tag, comm, &match, MPI_STATUS_IGNORE);
    if (message->receive_form == matched) {
        MPI_Mrecv(in, longest, MPI_INT, &match, MPI_STATUS_IGNORE);
        return;
    }
    MPI_Request* request = &requests[request_count++];
    if (message->receive_form == matched_later) {
        MPI_Imrecv(in, longest, MPI_INT, &match, request);
    } else if (message->receive_form == exact) {
        /* Receives are posted in the order of sending, so any tag gets this very message. */
        MPI_Irecv(in, longest, MPI_INT, source, MPI_ANY_TAG, comm, request);
    } else {
        MPI_Recv_init(in, longest, MPI_INT, source, message->tag, comm, request);
        MPI_Start(request);
    }
}

static void free_persistent_requests(void) {
    for (; request_count > 0; --request_count) {
        if (requests[request_count - 1] != MPI_REQUEST_NULL) MPI_Request_free(&requests[request_count - 1]);
    }
}

static void run_round(const struct Message* messages, int count) {
    static int in[most][longest];
    for (int index = 0; index < count; ++index) {
        if (messages[index].sender == rank) post_send(&messages[index]);
    }
    for (int index = 0; index < count; ++index) {
        if (messages[index].receiver == rank) post_receive(&messages[index], in[index]);
    }
    complete(messages[0].completion_form, requests, request_count);
    free_persistent_requests();
}

int main(int argc, char** argv) {
    static char space[1 << 24];
    MPI_Init(&argc, &argv);
    MPI_Buffer_attach(space, sizeof space);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    communicators[0] = MPI_COMM_WORLD;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &communicators[1]);
    MPI_Comm_dup(MPI_COMM_WORLD, &communicators[2]);

    FILE* script = fopen(argv[1], "r");
    struct Message round[most];
    struct Message next;
    int count = 0;
    while (fscanf(script, "%d %d %d %d %d %d %d %d %d", &next.round, &next.communicator, &next.sender,
                  &next.receiver, &next.tag, &next.count, &next.send_form, &next.receive_form,
                  &next.completion_form) == 9) {
        if (count > 0 && next.round != round[0].round) run_round(round, count), count = 0;
        REQUIRE(count < most);
        round[count++] = next;
    }
    run_round(round, count);
    fclose(script);
    MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
