add_library(rankscope_counter_tools STATIC catalog.cpp ceilings.cpp flop_loops.cpp groups.cpp trial.cpp verify.cpp)
target_link_libraries(rankscope_counter_tools PUBLIC rankscope_counters PRIVATE nlohmann_json::nlohmann_json Threads::Threads)
# Its loop over memory must be vectorised in every kind of build.
set_source_files_properties(ceilings.cpp PROPERTIES COMPILE_OPTIONS -O3)

target_sources(rankscope PRIVATE commands.cpp)
target_link_libraries(rankscope PRIVATE rankscope_counter_tools)

find_plain_library(muparser muParser.h muparser)
add_library(rankscope-formulas MODULE evaluator.cpp)
target_link_libraries(rankscope-formulas PRIVATE external::muparser)
set_target_properties(rankscope-formulas PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
install(TARGETS rankscope-formulas DESTINATION ${RANKSCOPE_PRIVATE_DIR})
add_dependencies(rankscope rankscope-formulas)
