/* Passes for an MPI library, with the marks that the macros choose. Its handles fit no back end. */

#include <stdio.h>

int PMPI_Initialized(int* flag) {
    return *flag = 0;
}

int PMPI_Get_version(int* version, int* subversion) {
    *version = VERSION, *subversion = 1;
    return 0;
}

#ifdef STANDARD_ABI
int PMPI_Abi_get_version(int* major, int* minor) {
    *major = STANDARD_ABI, *minor = 0;
    return 0;
}
#endif

#ifdef LIKE_OPEN_MPI
int ompi_mpi_comm_world;
#endif

int MPI_Init(void) {
    return puts("the other MPI") < 0;
}
