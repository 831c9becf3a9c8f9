#pragma once

#include "writers/sampling/ring.hpp"
#include "writers/sampling/unwinder.hpp"

namespace rankscope::sampling {

// Finds the stack of a thread that is in the kernel, for a user who gets no samples there. A quick timer runs
// until it takes one sample. If it had to go off more than once, the thread has just come out of the kernel.
class KernelProbe {
public:
    struct Sighting {
        uint64_t from_ns;
        uint64_t until_ns;
        Stack stack;
    };

    // Throws std::system_error.
    KernelProbe(pid_t process, pid_t thread);

    // `stack_pointer` is a recent one.
    void arm(uintptr_t stack_pointer);
    std::optional<Sighting> take(AddressSpace& code, Unwinder& unwinder);

private:
    void keep_earlier_frames(Stack& stack, AddressSpace& code) const;

    pid_t process_;
    Ring ring_;
    bool is_armed_ = false;
    uint64_t count_ = 0;
    uintptr_t stack_pointer_ = 0;
    uintptr_t earlier_start_ = 0;
    std::string earlier_stack_;
};

}  // namespace rankscope::sampling
