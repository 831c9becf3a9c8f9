// Python's ctypes and Julia take MPI's functions from the library's own handle, which would pass the shim by.
//
// RTLD_NEXT and RTLD_DEFAULT depend on who asks, and dlsym tells that by its return address. So the shim's
// dlsym is a jump like its other exports, and for those two it leads straight to the true one.

#include "preload/shim/own_handle.hpp"

#include <dlfcn.h>

#include <cerrno>
#include <cstring>

#include "preload/shim/cpu/cpu.h"
#include "preload/shim/lookup.hpp"
#include "preload/shim/mpi.hpp"
#include "preload/shim/phases.hpp"

namespace rankscope::shim {
namespace {

using Dlsym = void* (*)(void* handle, const char* name);

// It may be another tool's.
Dlsym next_dlsym() {
    static Dlsym known = nullptr;
    Dlsym next = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (next != nullptr) return next;
    const auto of_libc = reinterpret_cast<Dlsym>(dlvsym(RTLD_NEXT, "dlsym", RANKSCOPE_FIRST_GLIBC));
    next = reinterpret_cast<Dlsym>(of_libc(RTLD_NEXT, "dlsym"));
    __atomic_store_n(&known, next, __ATOMIC_RELAXED);
    return next;
}

// Whoever asks for a PMPI name means to pass tools by. Versions are asked of libraries that may then be
// closed in favour of another, and the first call ties the shim to one MPI.
bool is_worth_tracing(const char* name) {
    return strncmp(name, "MPI_", 4) == 0 && strstr(name, "_version") == nullptr;
}

void* find_in_library(void* handle, const char* name) {
    void* found = next_dlsym()(handle, name);
    const bool is_of_mpi = found != nullptr && is_worth_tracing(name);
    if (is_ours(found) || (!is_of_mpi && !takes_annotations(name))) return found;
    const int error = errno;
    void* ours = is_of_mpi ? export_leading_to(name, found) : wrap_tool_function(handle, name, found);
    dlerror();
    errno = error;
    // A look-up that has failed must leave its error.
    return ours != nullptr ? ours : next_dlsym()(handle, name);
}

}  // namespace

void* bind_dlsym(const void* caller, const void* handle) {
    const bool is_unchanged = handle == RTLD_NEXT || handle == RTLD_DEFAULT || is_ours(caller);
    return reinterpret_cast<void*>(is_unchanged ? next_dlsym() : find_in_library);
}

}  // namespace rankscope::shim
