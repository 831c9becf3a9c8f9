#pragma once

// All that an Accumulator knows, in the process's own numbers: a call is a site. It is part of the journal
// format.

#include "writers/journal/definitions.hpp"
#include "writers/journal/records/mpi.hpp"
#include "writers/totals/totals_file.hpp"

namespace rankscope::totals {

// Each entry of a list starts with its `key`.

struct SegmentSums {
    struct Key {
        SegmentKey segment;
        uint32_t selection;  // of counters
        auto fields() { return std::tie(segment, selection); }
    } key;
    uint64_t count = 0;
    uint64_t ticks = 0;
    uint64_t uncounted_ticks = 0;       // before the counters started
    std::vector<int64_t> changes = {};  // by member of the selection
    auto fields() { return std::tie(key, count, ticks, uncounted_ticks, changes); }
};

struct SampleSums {
    struct Key {
        uint32_t segment;
        journal::CodeAddress address;
        auto fields() { return std::tie(segment, address); }
    } key;
    uint64_t count = 0;
    auto fields() { return std::tie(key, count); }
};

struct PeerSums {
    struct Key {
        uint32_t site;
        uint32_t group;
        uint32_t peer;
        auto fields() { return std::tie(site, group, peer); }
    } key;
    Amount amount = {};
    auto fields() { return std::tie(key, amount); }
};

// A worker does not learn when its teams end. But the sum of its last waits is the sum of its master's times
// of joining, less the sum of the times at which they began. These sums may wrap around.
struct TeamSums {
    struct Key {
        uint32_t site;
        uint32_t size;
        uint32_t level;  // `none` as a worker
        auto fields() { return std::tie(site, size, level); }
    } key;
    uint64_t count = 0;
    uint64_t sum_of_times = 0;
    auto fields() { return std::tie(key, count, sum_of_times); }
};

struct PreparedRequest {
    struct Key {
        uint64_t handle;
        auto fields() { return std::tie(handle); }
    } key;
    journal::RequestPrepared request = {};
    auto fields() { return std::tie(key, request); }
};

struct OpenCall {
    enum Kind : uint8_t { call, task, as_master, as_worker, requesting_lock };
    uint32_t site;
    Kind kind;
    uint32_t team_size;
    uint64_t since;
    auto fields() { return std::tie(site, kind, team_size, since); }
};

struct State {
    std::vector<CallSums> sites;
    std::vector<SegmentSums> segments;
    std::vector<SampleSums> samples;
    std::vector<PeerSums> peers;
    std::vector<TeamSums> teams;
    std::vector<PreparedRequest> prepared;
    std::vector<Amount> sizes;
    uint64_t lost_samples = 0;
    uint64_t unknown_starts = 0;  // of persistent requests that another thread made
    uint64_t first = 0;
    uint64_t init_end = 0;
    uint64_t finalize_begin = 0;

    // The segment in progress.
    uint64_t now = 0;
    Point point = none;
    std::vector<OpenCall> open;
    uint32_t open_teams = 0;
    uint64_t forked_at = 0;  // until the team begins
    bool is_paused = false;
    bool next_is_unseen = false;
    uint32_t selection = 0;
    uint64_t counted_since = 0;
    uint64_t booked_ticks = 0;  // of it, to folded polls and the tracer
    std::vector<int64_t> pending_changes;
    std::vector<SampleSums> pending_samples;

    auto fields() {
        return std::tie(sites, segments, samples, peers, teams, prepared, sizes, lost_samples, unknown_starts,
                        first, init_end, finalize_begin, now, point, open, open_teams, forked_at, is_paused,
                        next_is_unseen, selection, counted_since, booked_ticks, pending_changes,
                        pending_samples);
    }
};

}  // namespace rankscope::totals
