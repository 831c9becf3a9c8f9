set(hot_sources
  archive/reader.cpp
  exchange/packing.cpp exchange/store.cpp exchange/table.cpp
  scan/instants.cpp scan/lane.cpp scan/operations.cpp scan/profiler.cpp scan/scan.cpp
  waits/collectives.cpp waits/locks.cpp waits/messages.cpp waits/settle.cpp
  summary/critical_path.cpp summary/states.cpp summary/wait_states.cpp
  output/perfetto.cpp)
# These run once for a report or a row, not once for an event, and take long to optimise.
set(cold_sources
  analysis.cpp commands.cpp
  archive/counter_entries.cpp archive/definitions.cpp archive/global_definitions.cpp archive/late_symbols.cpp
  archive/event_count.cpp archive/open.cpp archive/properties.cpp archive/regions.cpp archive/span_check.cpp
  exchange/crew.cpp exchange/meeting.cpp exchange/progress.cpp
  scan/plan.cpp scan/totals.cpp scan/totals_phase.cpp
  waits/waits.cpp
  summary/blame.cpp summary/cpu_delay.cpp summary/imbalance.cpp summary/sections.cpp
  summary/call_trees.cpp summary/callers.cpp summary/counters.cpp
  summary/deadlock.cpp summary/derived.cpp summary/efficiency.cpp summary/findings.cpp
  summary/hot_functions.cpp summary/placement.cpp summary/rows.cpp summary/run.cpp summary/untraced.cpp
  summary/words.cpp
  document/code.cpp document/counters.cpp document/document.cpp document/losses.cpp document/parts.cpp
  document/ranks.cpp
  output/compare.cpp output/counter_text.cpp output/csv.cpp output/destination.cpp output/embed.cpp
  output/html.cpp output/json.cpp output/page_timeline.cpp output/terminal.cpp output/text.cpp output/tree.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS
  "-O3;-fno-plt;${RANKSCOPE_HOT_OPTIONS}")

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
