#pragma once

// How a program's annotations reach the tracer.

#include "preload/shim/bind.hpp"

// This is the tracer's runtime library's. Given the name of a function that takes annotations, and the
// function that would be called without us or null, it returns the one to call.
extern "C" [[gnu::visibility("default")]] void* rankscope_wrap_phases(const char* name, void* next) noexcept;
// Whether the config asks for Kokkos's annotations, or else for NVTX's.
extern "C" [[gnu::visibility("default")]] bool rankscope_wants_phases(bool of_kokkos) noexcept;

namespace rankscope::shim {

inline constexpr const char* nvtx_initializer = "InitializeInjectionNvtx2";

bool is_for_phases(const Slot& slot);
void* bind_phases(Slot& slot, const void* caller);

// Kokkos and NVTX open a tool's library, and take its functions with dlsym. `found` is what that gave, and
// may be null.
bool takes_annotations(const char* name);
void* wrap_tool_function(void* library, const char* name, void* found);

}  // namespace rankscope::shim
