#pragma once

// Walks up the stack by rules that all threads share, one for each return address.

#include <array>

#include "preload/runtime/frame_rule.hpp"
#include "preload/runtime/region.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope {

class Modules;

// The application's frames above a call, the innermost first. After a tail call there may be none.
struct Stack {
    static constexpr size_t most_frames = 16;
    size_t depth = 0;
    std::array<uintptr_t, most_frames> return_addresses;
};

// The stack holds what other functions have written, which sanitizers must not object to.
[[gnu::no_sanitize("address", "thread")]] inline uintptr_t peek(uintptr_t address) {
    return *reinterpret_cast<const uintptr_t*>(address);
}

// On aarch64, a saved return address may carry a signature in its highest bits.
inline uintptr_t code_address(uintptr_t saved) {
#if defined(__aarch64__)
    return saved << 16 >> 16;
#else
    return saved;
#endif
}

// After a dlclose, the same addresses may be another library's. Adding this to them tells them apart.
[[gnu::always_inline]] inline uint64_t code_era() {
    return __atomic_load_n(&rankscope_shim.libraries_closed, __ATOMIC_RELAXED) << 48;
}

// What a walk has read. The same words in the same places mean the same path.
struct Trail {
    static constexpr size_t most_steps = 63;

    // A pointer into the stack, which tells the size of a frame that may have any.
    struct Link {
        static constexpr uintptr_t in_register = 0;
        uintptr_t slot;
        uintptr_t value;
    };

    Stack stack;
    size_t steps = 0;
    std::array<uintptr_t, most_steps> slots;  // of return addresses, also of those that `stack` leaves out
    size_t link_count = 0;
    std::array<Link, 2 * most_steps> links;
};

// Takes 5 ns a frame, and neither locks nor allocates. False if it comes to an address that has no rule yet.
bool walk_known_frames(const Caller& caller, Trail& trail);

// The same, but it learns the rules that it lacks. It stops where a runtime or the C library called the
// application.
void walk_frames(const Caller& caller, Modules& modules, Trail& trail);
Stack unwind(const Caller& caller, Modules& modules);

// True if the rules that are known show that no signal has interrupted any of the nearest frames.
bool is_known_to_be_outside_handler(const Caller& caller);

}  // namespace rankscope
