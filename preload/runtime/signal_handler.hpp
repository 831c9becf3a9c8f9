#pragma once

#include "preload/runtime/region.hpp"

namespace rankscope {

// Whether the caller runs in a signal handler or in a child of vfork. A program may call write() there, but
// the tracer must neither allocate nor lock. This does neither, and keeps errno.
bool allows_only_signal_safe_calls() noexcept;

// Whether the caller is in a signal handler that may have interrupted malloc or one of its kin, and so must
// not allocate. This allocates nothing itself.
bool signal_interrupted_malloc(Caller caller);

}  // namespace rankscope
