#pragma once

// The phases that a program has named. A phase is known by its site, and has one for each phase that it lies
// in.

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

inline constexpr uint32_t no_phase = UINT32_MAX;

struct PhaseBegin {
    static constexpr uint8_t kind = 64;
    Time time;
    uint32_t phase;
    bool resumes;  // it was interrupted, so that a phase that it overlaps could end
    auto fields() { return std::tie(time, phase, resumes); }
};

struct PhaseEnd {
    static constexpr uint8_t kind = 65;
    Time time;
    uint32_t phase;
    auto fields() { return std::tie(time, phase); }
};

// Stands before a worker's TeamBegin, if the master has forked within a phase.
struct TeamInPhase {
    static constexpr uint8_t kind = 66;
    Time time;
    uint32_t phase;
    auto fields() { return std::tie(time, phase); }
};

using PhaseRecords = Kinds<PhaseBegin, PhaseEnd, TeamInPhase>;

}  // namespace rankscope::journal
