#pragma once

// OpenMP's records. A master writes Fork, TeamBegin, TeamArrive and Join. A worker writes only the middle
// two: its closing barrier ends at its master's Join.

#include "writers/journal/codec.hpp"

namespace rankscope::journal {

struct Fork {
    static constexpr uint8_t kind = 80;
    Time time;
    uint32_t requested_threads;
    auto fields() { return std::tie(time, requested_threads); }
};

struct TeamBegin {
    static constexpr uint8_t kind = 81;
    Time time;
    uint32_t site;  // of the parallel region; the next one is its closing barrier
    uint32_t size;
    auto fields() { return std::tie(time, site, size); }
};

// The thread has reached the closing barrier.
struct TeamArrive {
    static constexpr uint8_t kind = 82;
    Time time;
    auto fields() { return std::tie(time); }
};

struct Join {
    static constexpr uint8_t kind = 83;
    Time time;
    auto fields() { return std::tie(time); }
};

using OpenMpRecords = Kinds<Fork, TeamBegin, TeamArrive, Join>;

}  // namespace rankscope::journal
