#pragma once

#include "preload/shim/bind.hpp"

namespace rankscope::shim {

// Points the OpenMP imports of each loaded library at the wrappers for its own runtime.
// Returns the target for the call in progress, or null if no runtime serves it.
void* route_all_libraries(Slot& slot, const void* caller, const void* first_argument);

}  // namespace rankscope::shim
