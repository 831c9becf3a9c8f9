# One back end for each ABI. It takes only the header of its MPI, and so serves any library with that ABI.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(abi IN LISTS RANKSCOPE_ABIS)
  set(target rankscope_for_${abi})
  add_library(${target} MODULE ${sources})
  string(MAKE_C_IDENTIFIER ${abi} macro)
  string(TOUPPER ${macro} macro)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:mpi::${abi},INTERFACE_INCLUDE_DIRECTORIES>)
  # Old programs still call the functions that MPI has deprecated or removed.
  target_compile_definitions(${target} PRIVATE
    RANKSCOPE_ABI_${macro} $<TARGET_PROPERTY:mpi::${abi},INTERFACE_COMPILE_DEFINITIONS>
    OMPI_OMIT_MPI1_COMPAT_DECLS=0 OMPI_WANT_MPI_INTERFACE_WARNING=0)
  target_link_libraries(${target} PRIVATE rankscope_runtime rankscope_config)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME for-${abi})
  rankscope_private_library(${target})
endforeach()
