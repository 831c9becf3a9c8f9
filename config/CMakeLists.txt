add_library(rankscope_config STATIC
  config.cpp counters.cpp formula.cpp mpi.cpp openmp.cpp path.cpp phases.cpp ranges.cpp recording.cpp table.cpp
  environment/ancestors.cpp environment/job.cpp environment/slurm.cpp
  python/frames.cpp python/layouts.cpp python/mixed_stack.cpp
  system/cpus.cpp system/installation.cpp system/kernel_files.cpp text/misspelling.cpp text/text.cpp)
target_link_libraries(rankscope_config PRIVATE external::toml fmt::fmt-header-only ${CMAKE_DL_LIBS})

add_library(rankscope_symbols STATIC
  system/symbols/debug_files.cpp system/symbols/function_starts.cpp system/symbols/modules.cpp system/symbols/symbols.cpp)
target_link_libraries(rankscope_symbols PUBLIC fmt::fmt PRIVATE external::dw)

# For a letter such as "é" outside a string, toml++ reaches a branch that it calls unreachable. Each branch
# beside it gives the right answer.
if(RANKSCOPE_SANITIZE)
  set_source_files_properties(table.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=unreachable)
endif()
