add_executable(counter_unit_tests reading_test.cpp scaling_test.cpp)
target_link_libraries(counter_unit_tests PRIVATE GTest::gtest_main)
add_test(NAME counter_unit_tests COMMAND counter_unit_tests)

add_executable(counter_probe probe.cpp)
target_link_libraries(counter_probe PRIVATE rankscope_counter_tools Threads::Threads)
# Beside the program, where it finds the presets.
set_target_properties(counter_probe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(simulated_pmu MODULE simulated_pmu.c)
target_link_libraries(simulated_pmu PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(simulated_pmu PROPERTIES UNSANITIZED ON)

add_traced_program(planted planted.cpp MPI::MPI_C OpenMP::OpenMP_CXX)
add_traced_program(behaves behaves.c MPI::MPI_C OpenMP::OpenMP_C ${CMAKE_DL_LIBS})
target_include_directories(behaves PRIVATE ${PROJECT_BINARY_DIR}/include)
add_traced_program(takes_descriptors takes_descriptors.cpp OpenMP::OpenMP_CXX)
