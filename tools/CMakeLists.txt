add_executable(rankscope main.cpp)
target_link_libraries(rankscope PRIVATE CLI11::CLI11 fmt::fmt)
set_target_properties(rankscope PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
install(TARGETS rankscope DESTINATION bin)

add_subdirectory(counters)
add_subdirectory(report)
add_subdirectory(runs)
