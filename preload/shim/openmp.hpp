#pragma once

#include "preload/shim/bind.hpp"

namespace rankscope::shim {

// At the start of the process, before it can have opened any library.
void look_for_linked_openmp();

void* bind_openmp(Slot& slot, const void* caller, const void* first_argument);

}  // namespace rankscope::shim
