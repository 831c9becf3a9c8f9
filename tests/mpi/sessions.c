/* MPI through sessions. In each exchange, the last rank is 0.2 s late with a message for rank 0. */

#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

#ifdef MPI_SESSION_NULL
static MPI_Session open_session(void) {
    MPI_Session session;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    return session;
}

/* The communicator has the ranks in reverse, so that they must be translated. */
static void exchange(MPI_Session session) {
    MPI_Group world;
    MPI_Group reversed;
    MPI_Comm comm;
    int size = 0;
    int rank = 0;
    int values[3] = {0};
    MPI_Group_from_session_pset(session, "mpi://WORLD", &world);
    MPI_Group_size(world, &size);
    MPI_Group_range_incl(world, 1, (int[][3]){{size - 1, 0, -1}}, &reversed);
    MPI_Comm_create_from_group(reversed, "reversed", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Barrier(comm);
    if (rank == 0) usleep(200000), MPI_Send(values, 3, MPI_INT, size - 1, 7, comm);
    if (rank == size - 1) MPI_Recv(values, 3, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comm, MPI_STATUS_IGNORE);
    MPI_Comm_free(&comm);
    MPI_Group_free(&reversed);
    MPI_Group_free(&world);
}

static void exchange_in_own_session(void) {
    MPI_Session session = open_session();
    exchange(session);
    MPI_Session_finalize(&session);
}

static void overlapping(void) {
    MPI_Session first = open_session();
    exchange(first);
    MPI_Session second = open_session();
    MPI_Session_finalize(&first);
    exchange(second);
    MPI_Session_finalize(&second);
}

static void in_turn(void) {
    exchange_in_own_session();
    exchange_in_own_session();
}

static void within_init(void) {
    MPI_Init(NULL, NULL);
    in_turn();
    MPI_Finalize();
}

static void around_init(void) {
    MPI_Session session = open_session();
    exchange(session);
    MPI_Init(NULL, NULL);
    MPI_Finalize();
    exchange(session);
    MPI_Session_finalize(&session);
}

static void killed(void) {
    exchange(open_session());
    usleep(300000);
    raise(SIGKILL);
}

int main(int argc, char** argv) {
    static const struct Scenario scenarios[] = {SCENARIO(overlapping), SCENARIO(in_turn),
                                                SCENARIO(within_init), SCENARIO(around_init),
                                                SCENARIO(killed)};
    RUN_SCENARIO(scenarios, argv[argc - 1]);
    usleep(400000); /* no part of the run's phase */
    return 0;
}
#else
int main(void) {
    return puts("lacks: sessions") < 0;
}
#endif
