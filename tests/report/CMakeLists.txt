add_traced_program(big-trace big_trace.cpp external::otf2)
add_traced_program(planted-waits planted_waits.c MPI::MPI_C OpenMP::OpenMP_C)
add_traced_program(suspects suspects.c MPI::MPI_C)
# Unoptimised, each call keeps a line of its own.
target_compile_options(planted-waits PRIVATE -O0)
target_compile_options(suspects PRIVATE -O0)
add_traced_program(hangs hangs.c MPI::MPI_C)
add_traced_program(causes causes.c MPI::MPI_C OpenMP::OpenMP_C)
# Tail calls would hide the functions that make the calls.
target_compile_options(causes PRIVATE -fno-optimize-sibling-calls)

add_executable(report_unit_tests matching_test.cpp packing_test.cpp)
target_link_libraries(report_unit_tests PRIVATE rankscope_report external::otf2 external::xxhash tsl::robin_map GTest::gtest_main)
add_test(NAME report_unit_tests COMMAND report_unit_tests)
