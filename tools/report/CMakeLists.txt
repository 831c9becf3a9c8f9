set(hot_sources
  archive/reader.cpp
  exchange/packing.cpp exchange/store.cpp
  scan/operations.cpp scan/plan.cpp scan/profiler.cpp scan/scan.cpp
  waits/collectives.cpp waits/messages.cpp waits/settle.cpp
  summary/critical_path.cpp summary/states.cpp summary/wait_states.cpp)
# These run once for a report or a row, not once for an event, and take long to optimise.
set(cold_sources
  analysis.cpp commands.cpp
  archive/definitions.cpp archive/properties.cpp archive/regions.cpp
  archive/counter_entries.cpp summary/derived.cpp output/counter_text.cpp
  exchange/crew.cpp exchange/meeting.cpp exchange/progress.cpp
  waits/waits.cpp
  summary/efficiency.cpp summary/findings.cpp summary/profile.cpp summary/words.cpp
  output/compare.cpp output/csv.cpp output/html.cpp output/perfetto.cpp
  archive/late_symbols.cpp scan/totals.cpp summary/call_trees.cpp summary/callers.cpp
  summary/hot_functions.cpp summary/placement.cpp output/json_parts.cpp output/tree.cpp
  output/document.cpp output/terminal.cpp output/text.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS "-fno-semantic-interposition;-fno-plt")

set(scripts page/common.js page/summary.js page/tables.js page/timeline.js page/controls.js)
file(READ page/page.html markup)
file(READ page/page.css style)
foreach(file IN LISTS scripts)
  file(READ ${file} text)
  string(APPEND script "${text}")
endforeach()
configure_file(page/assets.cpp.in assets.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/page.html page/page.css ${scripts})

add_library(rankscope_report STATIC assets.cpp ${hot_sources} ${cold_sources})
target_link_libraries(rankscope_report PRIVATE
  CLI11::CLI11 external::otf2 external::xxhash fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tsl::robin_map)
target_link_libraries(rankscope_report PRIVATE rankscope_config rankscope_otf2 rankscope_symbols ${CMAKE_DL_LIBS})
target_link_libraries(rankscope PRIVATE rankscope_report)
