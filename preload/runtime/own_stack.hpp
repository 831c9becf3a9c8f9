#pragma once

#include <pthread.h>

#include <algorithm>
#include <cstdint>

namespace rankscope {

// The calling thread's stack, which is empty if it cannot be found. Finding it allocates.
struct OwnStack {
    uintptr_t end = 0;
    uintptr_t size = 0;

    OwnStack() {
        pthread_attr_t attributes;
        if (pthread_getattr_np(pthread_self(), &attributes) != 0) return;
        void* lowest = nullptr;
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
        end = reinterpret_cast<uintptr_t>(lowest) + size;
        // An unlimited stack is said to reach down to the heap, which may yet grow and hold coroutines.
        size = std::min(size, uintptr_t{64} << 30);
    }
};

}  // namespace rankscope
