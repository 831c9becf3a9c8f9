add_library(rankscope_journal STATIC
  journal/file.cpp
  journal/format.cpp
  journal/journal_reader.cpp
  journal/journal_writer.cpp
  journal/run_claim.cpp
  journal/run_directory.cpp
  journal/stream_writer.cpp
  totals/folder.cpp
  totals/tally.cpp
  totals/totals_file.cpp)
target_link_libraries(rankscope_journal PUBLIC fmt::fmt-header-only external::xxhash external::otf2_constants tsl::robin_map)

add_library(rankscope_symbols STATIC symbols/debug_files.cpp symbols/symbols.cpp)
target_link_libraries(rankscope_symbols PUBLIC fmt::fmt-header-only PRIVATE external::dw)

add_library(rankscope_otf2 STATIC
  otf2/call_paths.cpp
  otf2/caller_regions.cpp
  otf2/channel_log.cpp
  otf2/clock_fit.cpp
  otf2/clock_samples.cpp
  otf2/clocks.cpp
  otf2/communicators.cpp
  otf2/convert.cpp
  otf2/event_file.cpp
  otf2/file_events.cpp
  otf2/finish.cpp
  otf2/folded_polls.cpp
  otf2/global_definitions.cpp
  otf2/library.cpp
  otf2/location_events.cpp
  otf2/locks.cpp
  otf2/mapping.cpp
  otf2/membership.cpp
  otf2/metric_definitions.cpp
  otf2/metrics.cpp
  otf2/mpi_events.cpp
  otf2/openmp_events.cpp
  otf2/pairing.cpp
  otf2/part.cpp
  otf2/part_totals.cpp
  otf2/properties.cpp
  otf2/publish.cpp
  otf2/requests.cpp
  otf2/resources.cpp
  otf2/seal.cpp
  otf2/spelling.cpp
  otf2/system_tree.cpp
  otf2/tasks.cpp
  otf2/teams.cpp
  otf2/timeline.cpp
  otf2/totals_writer.cpp
  otf2/window_events.cpp)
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
