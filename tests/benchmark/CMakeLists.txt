add_traced_program(operations operations.c MPI::MPI_C OpenMP::OpenMP_C)
