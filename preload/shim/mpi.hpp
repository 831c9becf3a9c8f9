#pragma once

#include "preload/shim/bind.hpp"

namespace rankscope::shim {

// A program may probe for a function before it has called any.
void look_for_linked_mpi();

bool is_mpi(const Slot& slot);
void* bind_mpi(Slot& slot, const void* caller);

}  // namespace rankscope::shim
