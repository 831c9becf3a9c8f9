#pragma once

#include <cstdint>

namespace rankscope {

// Finds the word in which a frame that spans [low, high) saved its return address.
inline const uintptr_t* find_slot(uintptr_t low, uintptr_t high, uintptr_t return_address) {
#if defined(__x86_64__)
    low = high - sizeof(uintptr_t);
#elif defined(__powerpc64__)
    low = high + 16;  // in the caller's frame
    high = low + sizeof(uintptr_t);
#endif
    for (const auto* slot = reinterpret_cast<const uintptr_t*>(low); reinterpret_cast<uintptr_t>(slot) < high;
         ++slot) {
        if (*slot == return_address) return slot;
    }
    return nullptr;
}

}  // namespace rankscope
