add_library(rankscope_counters STATIC
  admission.cpp
  counter_set.cpp
  cpu_id.cpp
  definitions.cpp
  event_names.cpp
  group.cpp
  lasting_group.cpp
  levels.cpp
  libpfm.cpp
  perf_event.cpp
  plan.cpp
  pmu.cpp
  pmus.cpp
  polled_counters.cpp
  presets.cpp
  reading_choice.cpp
  switch_log.cpp
  thread_counters.cpp)
target_link_libraries(rankscope_counters
  PUBLIC rankscope_clock rankscope_config
  PRIVATE external::pfm fmt::fmt-header-only nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

foreach(family amd arm common intel)
  configure_file(presets/${family}.toml ${PROJECT_BINARY_DIR}/share/rankscope/presets/${family}.toml COPYONLY)
endforeach()
install(DIRECTORY presets DESTINATION share/rankscope)
