#pragma once

// The records of a location's stream. Kinds and fields are part of the journal format: add, don't change.
// A kind is any number below 128 that no other record has.

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

// An address as the module's ELF file has it.
struct CodeAddress {
    uint32_t module;
    uint64_t offset;
    auto fields() { return std::tie(module, offset); }
    auto operator<=>(const CodeAddress&) const = default;
};

struct Enter {
    static constexpr uint8_t kind = 1;
    Time time;
    uint32_t site;
    auto fields() { return std::tie(time, site); }
};

struct Leave {
    static constexpr uint8_t kind = 2;
    Time time;
    auto fields() { return std::tie(time); }
};

// A system thread takes over the location, and counts the members of a CounterSelection from now on.
struct CountersStart {
    static constexpr uint8_t kind = 3;
    Time time;
    uint32_t selection;
    auto fields() { return std::tie(time, selection); }
};

// Stands before the boundary at which it was read. A counter that has not changed gets no record.
struct CounterChange {
    static constexpr uint8_t kind = 4;
    uint32_t member;  // an index into the selection
    int64_t difference;
    auto fields() { return std::tie(member, difference); }
};

// The tracer did work of its own, such as writing out the buffer or unwinding the stack. Later records may
// still carry an earlier time.
struct TracerWork {
    static constexpr uint8_t kind = 5;
    uint64_t start;
    uint64_t duration;
    auto fields() { return std::tie(start, duration); }
};

// These two are only in format 1. The thread was found there at some moment since the last boundary.
struct Sample {
    static constexpr uint8_t kind = 6;
    static constexpr CodeAddress in_a_runtime{0, 0};  // MPI's, OpenMP's or the tracer's
    CodeAddress address;
    auto fields() { return std::tie(address); }
};

struct SamplesLost {
    static constexpr uint8_t kind = 7;
    uint64_t count;
    auto fields() { return std::tie(count); }
};

// The counters were read at a moment that is no Enter or Leave: the end of the thread.
struct CountersRead {
    static constexpr uint8_t kind = 8;
    Time time;
    auto fields() { return std::tie(time); }
};

using GeneralRecords =
    Kinds<Enter, Leave, CountersStart, CounterChange, TracerWork, Sample, SamplesLost, CountersRead>;

}  // namespace rankscope::journal
