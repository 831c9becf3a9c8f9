target_sources(rankscope_runtime PRIVATE gomp.cpp ompt.cpp recorder.cpp)
