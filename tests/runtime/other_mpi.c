/* Just enough to pass for an MPI library that rankscope has no back end for. */

#include <stdio.h>

int PMPI_Initialized(int* flag) {
    return *flag = 0;
}

int MPI_Init(const int* argc, char*** argv) {
    (void)argc, (void)argv;
    return puts("the other MPI") < 0;
}

int main(int argc, char** argv) {
    return MPI_Init(&argc, &argv);
}
