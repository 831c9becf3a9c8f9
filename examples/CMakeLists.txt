add_executable(heat heat.c)
target_compile_options(heat PRIVATE -g)
target_link_libraries(heat PRIVATE MPI::MPI_C OpenMP::OpenMP_C m)
