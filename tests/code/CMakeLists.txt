add_traced_program(mixed mixed.c MPI::MPI_C OpenMP::OpenMP_C)
add_traced_program(plugin_host plugin_host.c MPI::MPI_C ${CMAKE_DL_LIBS})
add_traced_program(wrapped wrapped.cpp MPI::MPI_C)
add_traced_program(stacks stacks.c MPI::MPI_C OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS})
