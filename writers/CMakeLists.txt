add_library(rankscope_journal STATIC
  journal/code_files.cpp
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

add_library(rankscope_symbols STATIC symbols/debug_files.cpp symbols/modules.cpp symbols/symbols.cpp)
target_link_libraries(rankscope_symbols PUBLIC fmt::fmt-header-only PRIVATE external::dw)

add_library(rankscope_otf2 STATIC
  otf2/definitions/call_paths.cpp
  otf2/definitions/clock_fit.cpp
  otf2/definitions/clocks.cpp
  otf2/definitions/code_notes.cpp
  otf2/definitions/communicators.cpp
  otf2/definitions/deadlock_property.cpp
  otf2/definitions/fixed_definitions.cpp
  otf2/definitions/global_definitions.cpp
  otf2/definitions/mapping.cpp
  otf2/definitions/metric_definitions.cpp
  otf2/definitions/pairing.cpp
  otf2/definitions/properties.cpp
  otf2/definitions/resources.cpp
  otf2/definitions/seal.cpp
  otf2/definitions/system_tree.cpp
  otf2/definitions/totals_writer.cpp
  otf2/ending.cpp
  otf2/errors.cpp
  otf2/events/caller_regions.cpp
  otf2/events/channel_log.cpp
  otf2/events/clock_samples.cpp
  otf2/events/convert.cpp
  otf2/events/event_file.cpp
  otf2/events/file_events.cpp
  otf2/events/folded_polls.cpp
  otf2/events/location_events.cpp
  otf2/events/lock_order.cpp
  otf2/events/locks.cpp
  otf2/events/metrics.cpp
  otf2/events/mpi_events.cpp
  otf2/events/openmp_events.cpp
  otf2/events/part_totals.cpp
  otf2/events/request_tracker.cpp
  otf2/events/requests.cpp
  otf2/events/tasks.cpp
  otf2/events/teams.cpp
  otf2/events/timeline.cpp
  otf2/events/vanished_tasks.cpp
  otf2/events/window_events.cpp
  otf2/finish.cpp
  otf2/library.cpp
  otf2/membership.cpp
  otf2/part.cpp
  otf2/publish.cpp
  otf2/spelling.cpp
  otf2/wait_graph.cpp)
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
