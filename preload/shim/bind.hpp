#pragma once

namespace rankscope::shim {

// What an export jumps through.
struct Slot {
    void* target;
    const char* name;

    void point_at(void* function) { __atomic_store_n(&target, function, __ATOMIC_RELEASE); }
};

// If the slot is unbound there is no true runtime, or not yet, but there may be a library of serial
// stand-ins. `absent` is the last resort.
void* target_or_stand_in(Slot& slot, const void* caller, long (*absent)());

}  // namespace rankscope::shim
