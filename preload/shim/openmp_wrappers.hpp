#pragma once

// The OpenMP exports, and where their wrappers come from.

#include <dlfcn.h>

#include "preload/shim/bind.hpp"
#include "preload/shim/untraced.hpp"

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
// NOLINTNEXTLINE(bugprone-dynamic-static-initializers): exports.S defines it
extern "C" Slot rankscope_openmp_slots[];
#pragma GCC visibility pop

// Every true runtime has this function, and the shim does not.
inline constexpr const char* openmp_signature = "GOMP_atomic_start";
inline constexpr size_t slot_count = 0
#define FUNCTION(...) +1  // NOLINT(bugprone-macro-parentheses)
#include "config/functions/openmp.def"
#undef FUNCTION
    ;

inline decltype(&rankscope_wrap_openmp) wrapper_maker() {
    return reinterpret_cast<decltype(&rankscope_wrap_openmp)>(find_in_tracer("rankscope_wrap_openmp"));
}

// LLVM's runtime serves GCC's calls too, and reports them through OMPT. Serial stand-ins are not traced.
inline bool needs_wrappers(void* library) {
    return dlsym(library, openmp_signature) != nullptr && dlsym(library, "__kmpc_fork_call") == nullptr;
}

}  // namespace rankscope::shim
