#pragma once

#include <tsl/robin_map.h>

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// A moment on one rank that is known to come before or after moments on others. All ranks that take part
// give it the same key, and every `before` with a key precedes every `after` with it.
struct ClockSample {
    uint64_t key;
    uint64_t time;
    bool after;
    auto fields() { return std::tie(key, time, after); }
};

// MPI_Init waits for all ranks in every common MPI, but need not.
inline constexpr uint64_t init_sample_key = 0;

// Keeps a bounded sample of one process's messages and collectives, for aligning the clocks of hosts. Ranks
// choose by the key alone, so they keep the same ones without having to agree. On one host it does nothing.
class ClockSampler {
public:
    explicit ClockSampler(const journal::Contents& contents);

    void turn_to_next_location();

    // Peers are ranks in the communicator, which must be defined.
    void sent(uint32_t communicator, uint32_t peer, uint64_t time) {
        if (enabled_ && !sends_unknown_) add_message(communicator, peer, time, false);
    }
    void received(uint32_t communicator, uint32_t peer, uint64_t time) {
        if (enabled_) add_message(communicator, peer, time, true);
    }
    void collective(const journal::Collective& collective, uint64_t begin, uint64_t end) {
        if (enabled_ && !sends_unknown_) add_collective(collective, begin, end);
    }
    void init(uint64_t begin, uint64_t end);

    // Later sends and collectives can no longer be numbered.
    void records_omitted() { sends_unknown_ = true; }

    std::vector<ClockSample> finish();

private:
    struct Channel {
        uint64_t count = 0;
        std::vector<ClockSample> latest;  // kept whatever its key, since drift shows most at the ends
        uint32_t location = 0;
    };

    void add_message(uint32_t communicator, uint32_t peer, uint64_t time, bool is_receive);
    void add_collective(const journal::Collective& collective, uint64_t begin, uint64_t end);
    void add(uint64_t channel_key, std::initializer_list<ClockSample> samples);

    const journal::Contents& contents_;
    bool enabled_;
    size_t capacity_;
    std::vector<uint64_t> communicator_keys_;
    tsl::robin_map<uint64_t, Channel> channels_;
    std::vector<ClockSample> samples_;
    uint64_t largest_key_ = UINT64_MAX;
    uint32_t location_ = 0;
    bool sends_unknown_ = false;
    bool threads_share_a_channel_ = false;
};

}  // namespace rankscope::otf2
