/* Runs on any version of MPI, by probing for the newer functions. With an argument, it also does so first. */

#include <dlfcn.h>
#include <mpi.h>

#include "tests/support/scenarios.h"

#if MPI_VERSION < 4
int MPI_Send_c(const void* buffer, MPI_Count count, MPI_Datatype type, int peer, int tag, MPI_Comm comm);
int PMPI_Session_init(void);
#endif
#pragma weak MPI_Send_c
#pragma weak PMPI_Session_init
#pragma weak MPI_Ssend

#define PROBE(name)                                                      \
    do {                                                                 \
        static __typeof__(name)* volatile in_a_table = name;             \
        printf(#name ": %d %d %d\n", (name) != NULL, in_a_table != NULL, \
               dlsym(RTLD_DEFAULT, #name) != NULL);                      \
    } while (0)

static void probe(void) {
    PROBE(MPI_Send_c);
    PROBE(PMPI_Session_init);
    PROBE(MPI_Ssend);
}

int main(int argc, char** argv) {
    if (strcmp(argv[argc - 1], "before_any_call") == 0) probe();
    MPI_Init(&argc, &argv);
    probe();

    int values[2];
    MPI_Request requests[2];
    for (int tag = 0; tag < 2; ++tag)
        MPI_Irecv(&values[tag], 1, MPI_INT, 0, tag, MPI_COMM_SELF, &requests[tag]);
    const int result = MPI_Send_c != NULL ? MPI_Send_c(&argc, 1, MPI_INT, 0, 0, MPI_COMM_SELF)
                                          : MPI_Send(&argc, 1, MPI_INT, 0, 0, MPI_COMM_SELF);
    REQUIRE(result == MPI_SUCCESS);
    __typeof__(MPI_Send)* by_name = dlsym(RTLD_DEFAULT, "MPI_Send");
    by_name(&argc, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
    MPI_Status statuses[2];
    MPI_Waitall(2, requests, statuses);
    return MPI_Finalize();
}
