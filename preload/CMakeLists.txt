option(RANKSCOPE_STATIC_LIBSTDCXX "Keep a private C++ runtime inside the traced process" ON)

add_subdirectory(counters)

# The preloaded object. It is linked as C, so that it needs libc only.
file(GLOB shim CONFIGURE_DEPENDS shim/*.cpp shim/*.S)
add_library(rankscope_shim SHARED ${shim})
target_compile_options(rankscope_shim PRIVATE
  $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti -fno-threadsafe-statics -fvisibility=hidden>)
target_link_options(rankscope_shim PRIVATE
  LINKER:--as-needed LINKER:--no-undefined LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/shim/versions.map)
target_link_libraries(rankscope_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(rankscope_shim PROPERTIES
  OUTPUT_NAME rankscope UNSANITIZED ON LINKER_LANGUAGE C LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS rankscope_shim DESTINATION lib)

# Sets up a library that the shim opens inside the application.
function(rankscope_private_library target)
  set(exports ${PROJECT_SOURCE_DIR}/preload/private_exports.map)
  target_link_options(${target} PRIVATE
    LINKER:--version-script=${exports} LINKER:--no-undefined LINKER:--as-needed LINKER:--gc-sections
    LINKER:-Bsymbolic $<$<BOOL:${RANKSCOPE_STATIC_LIBSTDCXX}>:-static-libstdc++>)
  target_compile_options(${target} PRIVATE -fvisibility-inlines-hidden ${RANKSCOPE_HOT_OPTIONS})
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS ${exports} INSTALL_RPATH "$ORIGIN;$ORIGIN/.."
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
  install(TARGETS ${target} DESTINATION ${RANKSCOPE_PRIVATE_DIR})
endfunction()

file(GLOB runtime CONFIGURE_DEPENDS runtime/*.cpp)
add_library(rankscope_runtime SHARED ${runtime})
target_link_libraries(rankscope_runtime
  PUBLIC rankscope_shim tsl::robin_map fmt::fmt-header-only external::xxhash external::otf2_constants
         Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE rankscope_clock rankscope_config rankscope_counters rankscope_journal)
set_target_properties(rankscope_runtime PROPERTIES OUTPUT_NAME rankscope-runtime)
rankscope_private_library(rankscope_runtime)

add_subdirectory(files)
add_subdirectory(openmp)
add_subdirectory(phases)
