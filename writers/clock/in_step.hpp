#pragma once

#include <chrono>

namespace rankscope {

// The time until the wall clock next shows a multiple of the period. All companions do their recurring work
// at such moments. Ranks that wait for each other then lose that time once, and not once for each of them.
inline std::chrono::milliseconds until_next(std::chrono::milliseconds period) {
    return std::chrono::ceil<std::chrono::milliseconds>(
        period - std::chrono::system_clock::now().time_since_epoch() % period);
}

}  // namespace rankscope
