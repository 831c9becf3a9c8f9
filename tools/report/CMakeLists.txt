set(hot_sources
  archive/reader.cpp
  exchange/packing.cpp exchange/store.cpp
  scan/operations.cpp scan/plan.cpp scan/profiler.cpp scan/scan.cpp)
# These run once for a report or a row, not once for an event, and take long to optimise.
set(cold_sources
  analysis.cpp commands.cpp
  archive/definitions.cpp archive/properties.cpp archive/regions.cpp
  archive/counter_entries.cpp summary/derived.cpp output/counter_text.cpp
  exchange/crew.cpp exchange/meeting.cpp exchange/progress.cpp
  summary/efficiency.cpp summary/profile.cpp summary/words.cpp
  output/document.cpp output/terminal.cpp output/text.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)

add_library(rankscope_report STATIC ${hot_sources} ${cold_sources})
target_link_libraries(rankscope_report PRIVATE
  CLI11::CLI11 external::otf2 external::xxhash fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tsl::robin_map)
target_link_libraries(rankscope_report PRIVATE rankscope_config ${CMAKE_DL_LIBS})
target_link_libraries(rankscope PRIVATE rankscope_report)
