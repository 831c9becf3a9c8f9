# What the traced process needs too. It uses only the constants of the OTF2 library.
add_library(rankscope_journal STATIC
  journal/code_files.cpp
  journal/file.cpp
  journal/format.cpp
  journal/journal_reader.cpp
  journal/journal_writer.cpp
  journal/stream_writer.cpp
  run/run_claim.cpp
  run/run_directory.cpp
  totals/accumulator.cpp
  totals/totals_file.cpp
  sources/block_summer.cpp
  sources/mpi/mpi_totals.cpp)
target_link_libraries(rankscope_journal PUBLIC fmt::fmt-header-only external::xxhash external::otf2_constants tsl::robin_map)

add_library(rankscope_otf2 STATIC
  otf2/common/channel_log.cpp
  otf2/common/clock_samples.cpp
  otf2/common/errors.cpp
  otf2/common/event_file.cpp
  otf2/common/labels.cpp
  otf2/common/library.cpp
  otf2/common/membership.cpp
  otf2/common/part.cpp
  otf2/events/caller_regions.cpp
  otf2/events/location_writer.cpp
  otf2/events/metrics.cpp
  sources/mpi/file_events.cpp
  sources/mpi/folded_polls.cpp
  sources/mpi/mpi_events.cpp
  sources/mpi/request_tracker.cpp
  sources/mpi/requests.cpp
  sources/mpi/window_events.cpp
  sources/openmp/lock_order.cpp
  sources/openmp/locks.cpp
  sources/openmp/team_events.cpp
  sources/openmp/teams.cpp
  sources/openmp/vanished_tasks.cpp
  otf2/convert/convert.cpp
  otf2/convert/ending.cpp
  otf2/convert/location_events.cpp
  otf2/convert/part_totals.cpp
  otf2/seal/call_paths.cpp
  otf2/seal/clock_fit.cpp
  otf2/seal/clocks.cpp
  otf2/seal/code_notes.cpp
  otf2/seal/communicators.cpp
  otf2/seal/deadlock_property.cpp
  otf2/seal/fixed_definitions.cpp
  otf2/seal/global_definitions.cpp
  otf2/seal/mapping.cpp
  otf2/seal/metric_definitions.cpp
  otf2/seal/pairing.cpp
  otf2/seal/properties.cpp
  otf2/seal/resources.cpp
  otf2/seal/seal.cpp
  otf2/seal/system_tree.cpp
  otf2/seal/totals_writer.cpp
  otf2/seal/wait_graph.cpp
  otf2/finish.cpp
  otf2/publish.cpp)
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
