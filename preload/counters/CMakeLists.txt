file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rankscope_counters STATIC ${sources})
target_link_libraries(rankscope_counters
  PUBLIC rankscope_clock rankscope_config
  PRIVATE external::pfm fmt::fmt-header-only nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/rankscope/presets)
file(GLOB presets CONFIGURE_DEPENDS presets/*.toml)
foreach(file IN LISTS presets)
  configure_file(${file} ${PROJECT_BINARY_DIR}/share/rankscope/presets/ COPYONLY)
endforeach()
install(DIRECTORY presets DESTINATION share/rankscope)
