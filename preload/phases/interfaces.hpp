#pragma once

#include <string_view>

#pragma GCC visibility push(hidden)
namespace rankscope::phases {

// Given the name of a tool's function, and another tool's function of that name or null, these return the one
// to call.
void* wrap_kokkos(std::string_view name, void* next);
void* wrap_nvtx_initializer(void* next);

}  // namespace rankscope::phases
#pragma GCC visibility pop
