add_traced_program(big-trace big_trace.cpp external::otf2)
add_traced_program(planted-waits planted_waits.c MPI::MPI_C OpenMP::OpenMP_C)
add_traced_program(suspects suspects.c MPI::MPI_C)
# Unoptimised, each call keeps a line of its own.
target_compile_options(planted-waits PRIVATE -O0)
target_compile_options(suspects PRIVATE -O0)
add_traced_program(hangs hangs.c MPI::MPI_C)
