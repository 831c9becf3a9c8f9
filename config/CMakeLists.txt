add_library(rankscope_config STATIC
  config.cpp counters.cpp formula.cpp mpi.cpp openmp.cpp ranges.cpp recording.cpp spelling.cpp system.cpp table.cpp)
target_link_libraries(rankscope_config PRIVATE external::toml fmt::fmt-header-only ${CMAKE_DL_LIBS})
