target_sources(rankscope PRIVATE
  child.cpp commands.cpp fragments.cpp join.cpp no_trace.cpp overrides.cpp recover.cpp run.cpp status.cpp temporary_copy.cpp)
target_link_libraries(rankscope PRIVATE rankscope_config rankscope_otf2 rankscope_symbols external::dw)
