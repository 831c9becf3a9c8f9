add_library(rankscope_counter_tools STATIC catalog.cpp groups.cpp trial.cpp verify.cpp)
target_link_libraries(rankscope_counter_tools PUBLIC rankscope_counters)

target_sources(rankscope PRIVATE commands.cpp)
target_link_libraries(rankscope PRIVATE rankscope_counter_tools)

find_plain_library(muparser muParser.h muparser)
add_library(rankscope-formulas MODULE evaluator.cpp)
target_link_libraries(rankscope-formulas PRIVATE external::muparser)
set_target_properties(rankscope-formulas PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
install(TARGETS rankscope-formulas DESTINATION ${RANKSCOPE_PRIVATE_DIR})
add_dependencies(rankscope rankscope-formulas)
