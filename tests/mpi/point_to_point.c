#include "tests/mpi/completion.h"
#include "tests/mpi/program.h"

static void blocking_forms(void) {
    static char space[1024];
    MPI_Buffer_attach(space, sizeof space);
    if (rank == 0) {
        MPI_Send(buffer, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
        MPI_Ssend(buffer, 2, MPI_DOUBLE, 1, 2, MPI_COMM_WORLD);
        MPI_Bsend(buffer, 3, MPI_CHAR, 1, 3, MPI_COMM_WORLD);
    } else {
        for (int message = 0; message < 3; ++message) {
            MPI_Recv(buffer, 100, MPI_BYTE, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        }
    }
    MPI_Status status;
    MPI_Sendrecv(buffer, 1 + rank, MPI_INT, 1 - rank, 4, buffer + 8, 8, MPI_INT, 1 - rank, 4, MPI_COMM_WORLD,
                 &status);
    REQUIRE(status.MPI_SOURCE == 1 - rank && status.MPI_TAG == 4);
    MPI_Sendrecv_replace(buffer, 5, MPI_INT, 1 - rank, 5, MPI_ANY_SOURCE, 5, MPI_COMM_WORLD,
                         MPI_STATUS_IGNORE);
}

/* Each rank sends the other 1 to 40 integers, under the form's number as the tag. */
static void completion_forms(void) {
    enum { per_form = 40 };
    static int received[per_form][per_form];
    for (int form = 0; form < completion_form_count; ++form) {
        MPI_Request requests[2 * per_form + 1] = {MPI_REQUEST_NULL};
        for (int index = 0; index < per_form; ++index) {
            MPI_Irecv(received[index], per_form, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD,
                      &requests[1 + 2 * index]);
            MPI_Isend(buffer, index + 1, MPI_INT, 1 - rank, form, MPI_COMM_WORLD, &requests[2 + 2 * index]);
        }
        complete(form, requests, 2 * per_form + 1);
    }
}

static void no_messages(void) {
    MPI_Request requests[3];
    MPI_Send(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    MPI_Recv(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Isend(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(buffer, 1, MPI_INT, MPI_PROC_NULL, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Irecv(buffer, 1, MPI_INT, 1 - rank, 9, MPI_COMM_WORLD, &requests[2]);
    MPI_Cancel(&requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    REQUIRE(MPI_Send(buffer, 1, MPI_INT, 99, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
    REQUIRE(MPI_Send(buffer, 1, MPI_DATATYPE_NULL, 0, 0, MPI_COMM_WORLD) != MPI_SUCCESS);
}

/* Enough to fill the journal's window more than once. */
static void many_messages(void) {
    for (int round = 0; round < 20000; ++round) {
        MPI_Sendrecv(buffer, round % 7, MPI_INT, 0, round, buffer + 8, 8, MPI_INT, 0, round, MPI_COMM_SELF,
                     MPI_STATUS_IGNORE);
    }
}

MAIN(SCENARIO(blocking_forms), SCENARIO(completion_forms), SCENARIO(no_messages), SCENARIO(many_messages))
