add_traced_program(parallel parallel.c OpenMP::OpenMP_C)
