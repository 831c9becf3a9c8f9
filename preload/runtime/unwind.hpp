#pragma once

#include <array>

#include "preload/runtime/modules.hpp"
#include "preload/runtime/region.hpp"

namespace rankscope {

// The application's frames above a call, the innermost first.
struct Stack {
    static constexpr size_t most_frames = 16;
    size_t depth = 0;
    std::array<uintptr_t, most_frames> return_addresses;
    std::array<const uintptr_t*, most_frames> slots;  // where each stands on the stack; not for the first
    size_t runtime_frames = 0;  // the innermost, which are MPI's or OpenMP's; they may be all
};

// What the stack above a call shows of an earlier MPI call that has not returned.
struct EarlierCall {
    bool is_abandoned;        // by longjmp
    bool tracer_interrupted;  // a signal came while the tracer was recording it
};

// `stack` is the stack pointer before the earlier call.
EarlierCall look_for_earlier_call(Caller caller, uintptr_t stack, Modules& modules);

// Whether the caller is in a signal handler that may have interrupted malloc or one of its kin, and so must
// not allocate. This allocates nothing itself.
bool signal_interrupted_malloc();

// Takes about 100 ns a frame. It stops where the tracer or the C library called the application.
Stack unwind(Caller caller, Modules& modules);

}  // namespace rankscope
