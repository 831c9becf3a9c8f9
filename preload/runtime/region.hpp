#pragma once

#include <otf2/OTF2_Definitions.h>

#include <cstdint>

namespace rankscope {

// An MPI function, or a kind of OpenMP construct. Its address is its identity.
struct Region {
    const char* name;
    OTF2_Paradigm paradigm;
    OTF2_RegionRole role;
    // Each source line gets a region of its own, called "name @file:line".
    bool named_by_place = false;
    // A region that goes with this one, as a closing barrier does. Its site is this one's plus 1.
    const Region* follower = nullptr;
};

// An OpenMP construct's address in the code. It stands for the caller of a tail call, which leaves no frame.
struct Construct {
    uintptr_t address = 0;  // just past an instruction, as a return address is
    const void* body = nullptr;

    static Construct of_body(const void* body) { return {reinterpret_cast<uintptr_t>(body) + 1, body}; }
    bool operator==(const Construct&) const = default;
};

// Where an interposed function was called from.
struct Caller {
    static constexpr uintptr_t no_stack = 0;  // the address is the whole call path
    uintptr_t return_address;
    uintptr_t stack;      // the stack pointer before the call
    uintptr_t frame = 0;  // and the frame pointer, or whatever its register held
};

// A macro, because it must be evaluated in the very function that the shim jumps to.
#define RANKSCOPE_CALLER                                               \
    ::rankscope::Caller {                                              \
        reinterpret_cast<uintptr_t>(__builtin_return_address(0)),      \
            reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()),        \
            *static_cast<const uintptr_t*>(__builtin_frame_address(0)) \
    }

}  // namespace rankscope
