file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rankscope_counters STATIC ${sources})
target_link_libraries(rankscope_counters
  PUBLIC rankscope_clock rankscope_config
  PRIVATE external::pfm fmt::fmt-header-only nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

foreach(family amd arm common intel)
  configure_file(presets/${family}.toml ${PROJECT_BINARY_DIR}/share/rankscope/presets/${family}.toml COPYONLY)
endforeach()
install(DIRECTORY presets DESTINATION share/rankscope)
