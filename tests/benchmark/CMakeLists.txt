add_traced_program(operations operations.c MPI::MPI_C OpenMP::OpenMP_C)

add_executable(many-ranks many_ranks.cpp)
target_link_libraries(many-ranks PRIVATE rankscope_otf2)
set_target_properties(many-ranks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
add_traced_program(dense_calls dense_calls.c MPI::MPI_C)
