# Each program is built for each back end's MPI, as NAME-SONAME. The file `mpis` lists them for the tests.
get_property(sonames GLOBAL PROPERTY RANKSCOPE_MPI_SONAMES)
get_property(compilers GLOBAL PROPERTY RANKSCOPE_MPI_COMPILERS)
set(list "")
foreach(soname mpicc IN ZIP_LISTS sonames compilers)
  get_target_property(library mpi::${soname} INTERFACE_LINK_LIBRARIES)
  string(APPEND list "${soname}\t${mpicc}\t${library}\n")
  foreach(name collectives less one_sided_and_io pairing point_to_point polls requests scripted)
    add_traced_program(${name}-${soname} ${name}.c mpi::${soname} Threads::Threads)
    # GCC takes MPICH's MPI_STATUSES_IGNORE for an empty array.
    target_compile_options(${name}-${soname} PRIVATE $<$<C_COMPILER_ID:GNU>:-Wno-stringop-overflow>)
  endforeach()
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/tests/mpis "${list}")
