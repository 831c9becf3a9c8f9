file(GLOB hot_sources CONFIGURE_DEPENDS analysis/critical_path.cpp analysis/states.cpp analysis/wait_states.cpp
  formats/perfetto/*.cpp match/*.cpp read/neighbours.cpp read/reader.cpp replay/*.cpp scan/*.cpp storage/*.cpp timeline/*.cpp)
# The others run once for a report or a row, not once for an event, and take long to optimise.
file(GLOB_RECURSE cold_sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM cold_sources ${hot_sources} ${CMAKE_CURRENT_SOURCE_DIR}/parallel/mpi/module.cpp)
set_source_files_properties(${cold_sources} PROPERTIES COMPILE_OPTIONS -Og)
set_source_files_properties(${hot_sources} PROPERTIES COMPILE_OPTIONS "-O3;-fno-plt;${RANKSCOPE_HOT_OPTIONS}")

set(scripts common.js state.js pictures.js scene.js painter.js timeline.js details.js statistics.js
  subjects.js source.js summary.js charts.js flame.js matrix.js search.js columns.js tables.js start.js)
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
  CLI11::CLI11 external::httplib external::otf2 external::xxhash fmt::fmt nlohmann_json::nlohmann_json Threads::Threads tsl::robin_map)
target_link_libraries(rankscope_report PRIVATE rankscope_config rankscope_otf2 rankscope_symbols ${CMAKE_DL_LIBS})
target_link_libraries(rankscope PRIVATE rankscope_report)

# Like the tracer's back ends, these take only the header of their MPI, and serve any library with its ABI.
foreach(abi IN LISTS RANKSCOPE_ABIS)
  set(target rankscope_exchange_${abi})
  add_library(${target} MODULE parallel/mpi/module.cpp)
  target_include_directories(${target} SYSTEM PRIVATE $<TARGET_PROPERTY:mpi::${abi},INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_definitions(${target} PRIVATE $<TARGET_PROPERTY:mpi::${abi},INTERFACE_COMPILE_DEFINITIONS>)
  set_target_properties(${target} PROPERTIES PREFIX "" OUTPUT_NAME exchange-${abi}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${RANKSCOPE_PRIVATE_DIR})
  install(TARGETS ${target} DESTINATION ${RANKSCOPE_PRIVATE_DIR})
  add_dependencies(rankscope ${target})
endforeach()
