#pragma once

#include "preload/shim/bind.hpp"

namespace rankscope::shim {

// A program may probe for a function before it has called any.
void look_for_linked_mpi();

bool is_mpi(const Slot& slot);
bool is_mpi_export(const char* name);
void* bind_mpi(Slot& slot, const void* caller);

// The shim's export `name`, if that passes its calls on to `function`, and else null. If it led to another
// tool that has asked for MPI's own function, the two would call each other for ever.
void* export_leading_to(const char* name, const void* function);

}  // namespace rankscope::shim
