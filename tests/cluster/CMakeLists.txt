add_traced_program(one_region one_region.c OpenMP::OpenMP_C)
add_test_library(hidden_launcher hidden_launcher.c MPI::MPI_C)
add_test_library(kill_at_rename kill_at_rename.c)
