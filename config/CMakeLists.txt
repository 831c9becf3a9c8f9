add_library(rankscope_config STATIC
  config.cpp counters.cpp formula.cpp mpi.cpp openmp.cpp path.cpp ranges.cpp recording.cpp spelling.cpp table.cpp
  basics/cpus.cpp basics/installation.cpp basics/job.cpp basics/kernel_files.cpp basics/text.cpp)
target_link_libraries(rankscope_config PRIVATE external::toml fmt::fmt-header-only ${CMAKE_DL_LIBS})
