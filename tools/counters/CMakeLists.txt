add_library(rankscope_counter_tools STATIC catalog.cpp trial.cpp verify.cpp)
target_link_libraries(rankscope_counter_tools PUBLIC rankscope_counters)

target_sources(rankscope PRIVATE commands.cpp)
target_link_libraries(rankscope PRIVATE rankscope_counter_tools)
