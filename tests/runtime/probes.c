/* A program without MPI that would use it if it were there. */

#include <dlfcn.h>
#include <stdio.h>

int MPI_Initialized(int* flag) __attribute__((weak));
int MPI_Comm_rank(void* comm, int* rank) __attribute__((weak));

int main(void) {
    int rank = -1;
    const int by_weak_symbol = MPI_Initialized != NULL;
    const int by_name = dlsym(RTLD_DEFAULT, "MPI_Finalized") != NULL;
    const int has_rank = MPI_Comm_rank != NULL && MPI_Comm_rank(NULL, &rank) == 0;
    printf("%d %d %d %d\n", by_weak_symbol, by_name, has_rank, rank);
    return 0;
}
