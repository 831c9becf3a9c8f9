#pragma once

// Recording a call may take far more stack than the call itself.

#include <cstdint>

#pragma GCC visibility push(hidden)
namespace rankscope::files {

// The part of a thread's own stack that has enough room below it. A coroutine's stack is of unknown size.
class StackRoom {
public:
    bool holds(uintptr_t stack_pointer) const { return stack_pointer - lowest_ < size_; }

    // It allocates, the first time.
    void find_bounds();
    // The same, but only if that is safe at this place.
    void try_to_find_bounds(uintptr_t stack_pointer);

private:
    uintptr_t lowest_ = 0;
    uintptr_t size_ = 0;
    uintptr_t refused_page_ = 0;
    bool is_known_ = false;
};

// With any other model, a thread's first use could allocate.
[[gnu::tls_model("initial-exec")]] inline constinit thread_local StackRoom stack_room;

}  // namespace rankscope::files
#pragma GCC visibility pop
