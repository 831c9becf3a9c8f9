target_sources(rankscope_runtime PRIVATE catalog.cpp kokkos.cpp nvtx.cpp recorder.cpp wrappers.cpp)

# What a program uses to name its own phases. A Fortran module is shipped as source, as each compiler has its own format.
function(rankscope_ship file directory)
  configure_file(api/${file} ${PROJECT_BINARY_DIR}/${directory}/${file} COPYONLY)
  install(FILES api/${file} DESTINATION ${directory})
endfunction()
rankscope_ship(rankscope.h include)
rankscope_ship(rankscope.f90 include)
rankscope_ship(rankscope.py share/rankscope/python)
