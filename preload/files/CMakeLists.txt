target_sources(rankscope_runtime PRIVATE
  call.cpp descriptors.cpp redirect.cpp stack_room.cpp wrappers.cpp ../shim/imports.cpp ../shim/lookup.cpp)
