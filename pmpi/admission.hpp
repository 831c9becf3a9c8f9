#pragma once

#include "pmpi/scope.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

enum Name { standard_name, profiling_name };

Thread* admit_unusual(const Function& function, Name name, Caller caller) noexcept;

// The recorder for a call, or null if the call is not the application's own, or nothing is being traced.
[[gnu::always_inline]] inline Thread* admit(const Function& function, Name name, Caller caller) {
    Thread* thread = Thread::current();
    if (thread != nullptr && thread->mpi_depth == 0 && !thread->is_in_own_work()) [[likely]]
        return thread;
    return admit_unusual(function, name, caller);
}

}  // namespace rankscope::mpi
#pragma GCC visibility pop
