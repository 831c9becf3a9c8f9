find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# A program for the tests to trace, as build/tests/programs/NAME. The further arguments are its libraries.
function(add_traced_program name source)
  add_executable(${name} ${source})
  target_compile_options(${name} PRIVATE -g)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES UNSANITIZED ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/programs)
endfunction()

add_subdirectory(benchmark)
add_subdirectory(counters)
add_subdirectory(journal)
add_subdirectory(mpi)
add_subdirectory(openmp)
add_subdirectory(report)
add_subdirectory(runtime)
