#pragma once

#include "config/environment/variables.hpp"
#include "preload/shim/openmp_copies.h"

// What the shim and the libraries that it loads know of each other.

namespace rankscope {

class Thread;

enum class Runtime { mpi, openmp };
inline constexpr char another_openmp_tool[] = "its runtime takes one tool, and another was asked for";

struct Shim {
    const char* start_directory;    // where the job was launched
    const char* private_directory;  // where the shim's libraries and the companion are
    void (*at_exit)(int status);    // called after all of the application's exit handlers
    unsigned long libraries_closed;
    long loaded_at;  // in seconds since the epoch
    bool (*find_deeply_bound)(Runtime runtime, char* path);
    void (*after_loading)(const void* address);  // called in each library, before its constructors
};

}  // namespace rankscope

#pragma GCC visibility push(default)
extern "C" {

// NOLINTBEGIN(bugprone-dynamic-static-initializers): all three are initialised with constants
extern rankscope::Shim rankscope_shim;

// It lives in the shim, because only a preloaded library is sure to get the fast kind of thread storage.
extern __thread rankscope::Thread* rankscope_thread __attribute__((tls_model("initial-exec")));

// Which of the process's copies of libgomp the latest interposed call on this thread was meant for.
extern __thread unsigned rankscope_openmp_copy __attribute__((tls_model("initial-exec")));
// NOLINTEND(bugprone-dynamic-static-initializers)

// This is a back end's, and is called first. It returns a symbol that `library` lacks, or null if all is
// well.
const char* rankscope_attach_mpi(void* library);

// These two are the loaded libraries'. Given an export's name, and the function that the application
// would have called without us, they return the function to call. `library` is the runtime's handle.
void* rankscope_wrap_mpi(const char* name, void* next);
void* rankscope_wrap_openmp(const char* name, void* next, void* library, unsigned copy);

// This is the tracer's runtime library's. The reason completes "MPI is not traced, because".
void rankscope_leave_untraced(rankscope::Runtime runtime, const char* reason) noexcept;
}
#pragma GCC visibility pop
