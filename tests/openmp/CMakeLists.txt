# Each program is built for libgomp as NAME-gcc, and for libomp as NAME-clang where Clang can do that.
set(programs ${PROJECT_BINARY_DIR}/tests/programs)
file(MAKE_DIRECTORY ${programs})

find_program(RANKSCOPE_CLANG clang)
find_program(RANKSCOPE_GFORTRAN gfortran)
if(RANKSCOPE_CLANG)
  execute_process(COMMAND ${RANKSCOPE_CLANG} -fopenmp ${CMAKE_CURRENT_SOURCE_DIR}/plugin.c -shared -fPIC
                          -o ${CMAKE_CURRENT_BINARY_DIR}/probe.so
                  RESULT_VARIABLE clang_failed OUTPUT_QUIET ERROR_QUIET)
  if(NOT clang_failed)
    set(RANKSCOPE_CLANG_OPENMP ON CACHE INTERNAL "Clang builds OpenMP programs")
  endif()
endif()

# For a compiler other than the project's. The further arguments are its options.
function(add_foreign_program name compiler source)
  get_filename_component(source ${source} ABSOLUTE)
  add_custom_command(OUTPUT ${programs}/${name} DEPENDS ${source} VERBATIM COMMAND_EXPAND_LISTS
    COMMAND ${compiler} -O2 -g -fopenmp -I${PROJECT_SOURCE_DIR} ${source} ${ARGN} -o ${programs}/${name})
  add_custom_target(build-${name} ALL DEPENDS ${programs}/${name})
endfunction()

list(TRANSFORM MPI_C_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE with_mpi)
list(APPEND with_mpi ${MPI_C_LIBRARIES})

add_traced_program(constructs-gcc constructs.c OpenMP::OpenMP_C)
add_traced_program(teams-gcc teams.c OpenMP::OpenMP_C Threads::Threads)
add_traced_program(tasks-gcc tasks.cpp OpenMP::OpenMP_CXX Threads::Threads)
add_traced_program(hybrid-gcc hybrid.c OpenMP::OpenMP_C MPI::MPI_C)
if(RANKSCOPE_CLANG_OPENMP)
  add_foreign_program(constructs-clang ${RANKSCOPE_CLANG} constructs.c)
  add_foreign_program(teams-clang ${RANKSCOPE_CLANG} teams.c -pthread)
  add_foreign_program(tasks-clang ${RANKSCOPE_CLANG} tasks.cpp --driver-mode=g++ -std=c++17 -pthread)
  add_foreign_program(hybrid-clang ${RANKSCOPE_CLANG} hybrid.c ${with_mpi})
  add_foreign_program(operations-clang ${RANKSCOPE_CLANG} ../benchmark/operations.c ${with_mpi})
  add_foreign_program(plugin-clang.so ${RANKSCOPE_CLANG} plugin.c -shared -fPIC)
endif()
if(RANKSCOPE_GFORTRAN)
  add_foreign_program(fortran-gcc ${RANKSCOPE_GFORTRAN} constructs.f90)
endif()

add_traced_program(old-gcc old_gcc.c OpenMP::OpenMP_C)
add_traced_program(opens-openmp opens_openmp.c ${CMAKE_DL_LIBS})
add_foreign_program(plugin-gcc.so ${CMAKE_C_COMPILER} plugin.c -shared -fPIC -Wl,-z,now)
add_foreign_program(plugin-lazy.so ${CMAKE_C_COMPILER} plugin.c -shared -fPIC -Wl,-z,lazy)
add_foreign_program(ompt-tool.so ${CMAKE_C_COMPILER} ompt_tool.c -shared -fPIC -fno-openmp)
add_foreign_program(stand-ins.so ${CMAKE_C_COMPILER} stand_ins.c -shared -fPIC -fno-openmp)
