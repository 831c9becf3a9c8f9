#pragma once

// Samples, as the journal has them and as the file of totals does. Both are part of the format.
// Stack frames and segments are numbered from 1, and 0 stands for none.

#include "writers/journal/definitions.hpp"
#include "writers/totals/cpu_state.hpp"
#include "writers/totals/totals_file.hpp"

namespace rankscope::totals {

enum SampleFlag : uint8_t {
    in_runtime = 1,  // MPI's, OpenMP's or the tracer's. The stack ends at the program's call of it.
    is_cut = 2,      // the stack lacks its outer frames
    in_worker = 4,   // the stack begins at a function that the OpenMP runtime called
    is_summed = 8,   // from several samples, whose mean time it has
    of_event =
        16,  // taken on an event and not on time. In place of microseconds, it has a count of that event.
};

// A sample without a length only tells which stack a thread has in that state.
struct TakenSample {
    journal::Time time;
    uint32_t location;      // for a thread that has none, its master's
    uint32_t other_thread;  // and then its number, from 1. One that has ended passes it on.
    uint32_t frame;         // the innermost
    uint32_t microseconds;
    CpuState state;
    uint8_t flags;
    auto fields() { return std::tie(time, location, other_thread, frame, microseconds, state, flags); }
};

struct TakenFrame {
    uint32_t id;
    uint32_t caller;
    journal::CodeAddress address;  // in a SampledModule
    auto fields() { return std::tie(id, caller, address); }
};

struct SampledModule {
    uint32_t id;
    std::string path;
    std::string build_id;
    bool was_opened;
    journal::FileStamp stamp;  // zeros if it needs none
    auto fields() { return std::tie(id, path, build_id, was_opened, stamp); }
};

// Where a location was at the time of a sample.
struct SamplePlace {
    journal::Time time;
    uint32_t location;
    SegmentKey segment;
    uint32_t team;  // for a worker, the site of its parallel region; else `none`
    auto fields() { return std::tie(time, location, segment, team); }
};

// What threads without a location have counted.
struct OtherCount {
    uint32_t counter;  // an index into the CounterList
    double count;
    auto fields() { return std::tie(counter, count); }
};

// What the companion has added since the last such block.
struct SampleBlock {
    std::vector<SampledModule> modules;
    std::vector<TakenFrame> frames;
    std::vector<TakenSample> samples;
    std::vector<SamplePlace> places;  // in records that were summed, and not stored
    std::vector<OtherCount> counts;
    std::vector<std::string> notes;
    uint64_t lost = 0;
    auto fields() { return std::tie(modules, frames, samples, places, counts, notes, lost); }

    bool empty() const {
        return modules.empty() && frames.empty() && samples.empty() && places.empty() && counts.empty() &&
               notes.empty() && lost == 0;
    }
};

// The context's outermost function is the one that `caller` called, and the others are inlined into it.
struct StackFrame {
    uint32_t caller;
    uint32_t context;
    auto fields() { return std::tie(caller, context); }
};

struct Sample {
    journal::Time time;
    uint32_t segment;
    uint32_t frame;
    uint32_t fork;  // in a part, one more than the site at which the stack of a worker goes on
    uint32_t other_thread;
    uint32_t count;
    uint64_t microseconds;
    CpuState state;
    uint8_t flags;
    auto fields() {
        return std::tie(time, segment, frame, fork, other_thread, count, microseconds, state, flags);
    }
};

struct NamedCount {
    std::string counter;
    double count;
    auto fields() { return std::tie(counter, count); }
};

// In a part, the frames are the process's TakenFrames.
struct LocationSamples {
    std::vector<StackFrame> frames;
    std::vector<Sample> samples;  // by time
    std::vector<NamedCount> other_threads_counts;
    auto fields() { return std::tie(frames, samples, other_threads_counts); }
};

// A location's samples, from either format. Indices within them have been checked.
LocationSamples samples_of(const Location& location);

}  // namespace rankscope::totals
