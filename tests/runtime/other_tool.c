/* Another preloaded tool, which counts sends. It also exports names from the libraries that rankscope uses,
 * as a program with its own copies of them would, and fails if any is called. */

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static int sends;

int MPI_Send(const void* buffer, int count, MPI_Datatype type, int destination, int tag, MPI_Comm comm) {
    ++sends;
    return PMPI_Send(buffer, count, type, destination, tag, comm);
}

int MPI_Finalize(void) {
    if (sends > 0) printf("the other tool saw %d sends\n", sends);
    return PMPI_Finalize();
}

void OTF2_Archive_Open(void) {
    abort();
}

/* std::filesystem::create_directories */
void _ZNSt10filesystem18create_directoriesERKNS_7__cxx114pathERSt10error_code(void) {
    abort();
}
