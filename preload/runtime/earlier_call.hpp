#pragma once

#include "preload/runtime/modules.hpp"
#include "preload/runtime/region.hpp"

namespace rankscope {

// What the stack above a call shows of an earlier MPI call that has not returned.
struct EarlierCall {
    bool is_abandoned;        // by longjmp
    bool tracer_interrupted;  // a signal came while the tracer was recording it
};

// `stack` is the stack pointer before the earlier call.
EarlierCall look_for_earlier_call(Caller caller, uintptr_t stack, Modules& modules);

}  // namespace rankscope
