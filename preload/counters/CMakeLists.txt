add_library(rankscope_counters STATIC
  counter_set.cpp definition.cpp event_names.cpp group.cpp libpfm.cpp perf_event.cpp refusal.cpp
  switch_log.cpp thread_counters.cpp)
target_link_libraries(rankscope_counters
  PUBLIC rankscope_clock rankscope_config
  PRIVATE external::pfm fmt::fmt-header-only nlohmann_json::nlohmann_json)
