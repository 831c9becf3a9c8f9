add_library(rankscope_clock STATIC clock/clock.cpp)
add_subdirectory(counters)
