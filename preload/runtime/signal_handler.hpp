#pragma once

namespace rankscope {

// Whether the caller runs in a signal handler or in a child of vfork. A program may call write() there, but
// the tracer must neither allocate nor lock. This does neither, and keeps errno.
bool allows_only_signal_safe_calls() noexcept;

}  // namespace rankscope
