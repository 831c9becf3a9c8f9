add_library(rankscope_clock STATIC clock/clock.cpp)
target_link_libraries(rankscope_clock PRIVATE rankscope_config)

# What the traced process needs too. It uses only the constants of the OTF2 library.
file(GLOB in_process CONFIGURE_DEPENDS journal/*.cpp run/*.cpp)
add_library(rankscope_journal STATIC ${in_process})
target_link_libraries(rankscope_journal
  PUBLIC external::xxhash external::otf2_constants tsl::robin_map
  PRIVATE fmt::fmt-header-only rankscope_config Threads::Threads)

file(GLOB offline CONFIGURE_DEPENDS copy/*.cpp otf2/*.cpp otf2/*/*.cpp sources/*/*.cpp totals/*.cpp)
add_library(rankscope_otf2 STATIC ${offline})
target_link_libraries(rankscope_otf2
  PUBLIC rankscope_journal external::otf2 fmt::fmt nlohmann_json::nlohmann_json tsl::robin_map
  PRIVATE rankscope_symbols)

foreach(target rankscope_journal rankscope_otf2)
  target_compile_options(${target} PRIVATE ${RANKSCOPE_HOT_OPTIONS})
endforeach()

file(GLOB companion CONFIGURE_DEPENDS companion/*.cpp sampling/*.cpp)
add_executable(rankscope-companion ${companion})
target_link_libraries(rankscope-companion PRIVATE
  rankscope_otf2 rankscope_clock rankscope_config rankscope_symbols external::dw Threads::Threads)
set_target_properties(rankscope-companion PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
install(TARGETS rankscope-companion DESTINATION ${RANKSCOPE_PRIVATE_DIR})
