/* Stands in for MPI and for the libraries that the shim loads, on a CPU that is only emulated. */

#include <stdio.h>
#include <string.h>

int PMPI_Initialized(void) {
    return 0;
}

/* These make it pass for Open MPI. */
int ompi_mpi_comm_world;

int PMPI_Get_version(int* version, int* subversion) {
    *version = 3, *subversion = 1;
    return 0;
}

/* Its result has a digit for each argument, so that a jump that loses one is noticed. */
long MPI_Sendrecv(long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,
                  long l) {
    const long digits[] = {a, b, c, d, e, f, g, h, i, j, k, l};
    long number = 0;
    for (int index = 0; index < 12; ++index) number = number * 10 + digits[index];
    return number;
}

static void* announce(const char* name, void* next) {
    if (strcmp(name, "MPI_Sendrecv") == 0 || strcmp(name, "GOMP_parallel") == 0) puts(name);
    return next;
}

const char* rankscope_attach_mpi(void) {
    return NULL;
}

void* rankscope_wrap_mpi(const char* name, void* next) {
    return announce(name, next);
}

void* rankscope_wrap_openmp(const char* name, void* next) {
    return announce(name, next);
}
