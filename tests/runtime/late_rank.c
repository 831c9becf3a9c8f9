/* Rank 0 waits for rank 1 in MPI, and then in each rank thread 0 waits for thread 1. */

#include <mpi.h>
#include <omp.h>
#include <unistd.h>

int main(int argc, char** argv) {
    MPI_Comm all = MPI_COMM_WORLD;
#ifdef WITH_SESSION
    (void)argc, (void)argv;
    MPI_Session session;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &all);
    MPI_Group_free(&group);
#else
    MPI_Init(&argc, &argv);
#endif
    int rank = 0;
    MPI_Comm_rank(all, &rank);
    for (int round = 0; round < 2; ++round) {
        if (rank == 1) usleep(200000);
        MPI_Barrier(all);
#pragma omp parallel num_threads(2)
        if (omp_get_thread_num() == 1) usleep(60000);
    }
#ifdef WITH_SESSION
    MPI_Comm_free(&all);
    return MPI_Session_finalize(&session);
#else
    return MPI_Finalize();
#endif
}
