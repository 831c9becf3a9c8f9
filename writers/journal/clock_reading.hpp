#pragma once

#include <cstdint>
#include <tuple>

namespace rankscope::journal {

// One moment on the recording clock and two of the system's.
struct ClockReading {
    uint64_t ticks;
    uint64_t monotonic_ns;
    uint64_t wall_ns;
    auto fields() { return std::tie(ticks, monotonic_ns, wall_ns); }
};

}  // namespace rankscope::journal
