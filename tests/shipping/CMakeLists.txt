# The tests compile these for other CPUs. Here they are built only to be checked and linted.
add_library(emulated_sources OBJECT emulated.c stand_in_runtime.c)
target_link_libraries(emulated_sources PRIVATE OpenMP::OpenMP_C)
