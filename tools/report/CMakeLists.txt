set(hot_sources
  analysis/critical_path.cpp analysis/states.cpp analysis/wait_states.cpp formats/perfetto/perfetto.cpp
  match/collectives.cpp match/locks.cpp match/messages.cpp match/sum_waits.cpp read/reader.cpp scan/lane_builder.cpp
  scan/operations.cpp scan/profiler.cpp scan/scan.cpp scan/snapshots.cpp storage/packing.cpp storage/store.cpp
  storage/table.cpp)
# These run once for a report or a row, not once for an event, and take long to optimise.
set(cold_sources
  analyse.cpp analysis/call_trees.cpp analysis/callers.cpp analysis/counters.cpp analysis/derived.cpp
  analysis/efficiency.cpp analysis/hot_functions.cpp analysis/rows.cpp analysis/run.cpp analysis/sections.cpp
  analysis/untraced.cpp commands.cpp compare/compare.cpp destination.cpp findings/blame.cpp findings/cpu_delay.cpp
  findings/deadlock.cpp findings/findings.cpp findings/imbalance.cpp findings/placement.cpp formats/html/embed.cpp
  formats/html/html.cpp formats/html/page_timeline.cpp formats/json/code.cpp formats/json/counters.cpp
  formats/json/csv.cpp formats/json/fields.cpp formats/json/json.cpp formats/json/json_report.cpp
  formats/json/losses.cpp formats/json/ranks.cpp formats/text/counter_text.cpp formats/text/text.cpp
  formats/text/tree.cpp match/match.cpp model/definitions.cpp model/words.cpp parallel/executor.cpp
  parallel/process_group.cpp read/counter_entries.cpp read/event_count.cpp read/global_definitions.cpp
  read/late_symbols.cpp read/properties.cpp read/read_definitions.cpp read/regions.cpp read/span_check.cpp
  scan/plan.cpp scan/totals.cpp scan/totals_phase.cpp terminal/progress.cpp terminal/terminal.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS
  "-O3;-fno-plt;${RANKSCOPE_HOT_OPTIONS}")

set(scripts common.js summary.js tables.js timeline.js controls.js)
list(TRANSFORM scripts PREPEND formats/html/)
file(READ formats/html/page.html markup)
file(READ formats/html/page.css style)
foreach(file IN LISTS scripts)
  file(READ ${file} text)
  string(APPEND script "${text}")
endforeach()
configure_file(formats/html/assets.cpp.in assets.cpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS formats/html/page.html formats/html/page.css ${scripts})

add_library(rankscope_report STATIC assets.cpp ${hot_sources} ${cold_sources})
target_link_libraries(rankscope_report PRIVATE
  CLI11::CLI11 external::otf2 external::xxhash fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tsl::robin_map)
target_link_libraries(rankscope_report PRIVATE rankscope_config rankscope_otf2 rankscope_symbols ${CMAKE_DL_LIBS})
target_link_libraries(rankscope PRIVATE rankscope_report)
