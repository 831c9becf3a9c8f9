#pragma once

#include <cstdint>

// The CPU's constant-rate counter, and the kernel's name for it as a clock source.
namespace rankscope::cycle_counter {

#if defined(__x86_64__)
inline constexpr const char* clock_source = "tsc";
inline uint64_t read() {
    return __builtin_ia32_rdtsc();
}
#else
// Elsewhere the counter may tick too slowly to order messages, and the vDSO's clock serves.
inline constexpr const char* clock_source = "";
inline uint64_t read() {
    return 0;
}
#endif

}  // namespace rankscope::cycle_counter
