# What the traced process needs too. It uses only the constants of the OTF2 library.
file(GLOB in_process CONFIGURE_DEPENDS journal/*.cpp run/*.cpp totals/*.cpp sources/*.cpp sources/*/*_totals.cpp)
add_library(rankscope_journal STATIC ${in_process})
target_link_libraries(rankscope_journal PUBLIC fmt::fmt-header-only external::xxhash external::otf2_constants tsl::robin_map)

file(GLOB offline CONFIGURE_DEPENDS otf2/*.cpp otf2/*/*.cpp sources/*/*.cpp)
list(FILTER offline EXCLUDE REGEX "/converter_main.cpp$")
list(REMOVE_ITEM offline ${in_process})
add_library(rankscope_otf2 STATIC ${offline})
target_link_libraries(rankscope_otf2
  PUBLIC rankscope_journal external::otf2 nlohmann_json::nlohmann_json tsl::robin_map
  PRIVATE rankscope_symbols)

foreach(target rankscope_journal rankscope_otf2)
  target_compile_options(${target} PRIVATE ${RANKSCOPE_HOT_OPTIONS})
endforeach()

add_executable(rankscope-convert otf2/converter_main.cpp)
target_link_libraries(rankscope-convert PRIVATE rankscope_otf2)
set_target_properties(rankscope-convert PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
install(TARGETS rankscope-convert DESTINATION ${RANKSCOPE_PRIVATE_DIR})
