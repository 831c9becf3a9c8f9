#pragma once

// All that an Accumulator knows, in the process's own numbers: a call is a site. It is part of the journal
// format.

#include "writers/journal/definitions.hpp"
#include "writers/journal/records/mpi.hpp"
#include "writers/totals/totals_file.hpp"
#include "writers/walk/persistent_requests.hpp"
#include "writers/walk/position.hpp"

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
        uint32_t level;         // `none` as a worker
        uint32_t phase = none;  // in which the team was forked
        auto fields() { return std::tie(site, size, level); }
        auto fields_since_2() { return std::tie(phase); }
    } key;
    uint64_t count = 0;
    uint64_t sum_of_times = 0;
    auto fields() { return std::tie(key, count, sum_of_times); }
};

struct FileSums {
    struct Key {
        uint32_t site;
        uint32_t handle;
        bool is_of_mpi;  // the handle is a resource's id
        auto fields() { return std::tie(site, handle, is_of_mpi); }
    } key;
    FileAmount amount = {};
    auto fields() { return std::tie(key, amount); }
};

using PersistentRequests = walk::PersistentRequests<journal::RequestPrepared>;

struct State {
    std::vector<CallSums> sites;
    std::vector<SegmentSums> segments;
    std::vector<SampleSums> samples;
    std::vector<PeerSums> peers;
    std::vector<TeamSums> teams;
    std::vector<PersistentRequests::Entry> persistent;
    std::vector<Amount> sizes;
    uint64_t lost_samples = 0;
    uint64_t unknown_starts = 0;  // of persistent requests that another thread made
    uint64_t first = 0;
    uint64_t init_end = 0;
    uint64_t finalize_begin = 0;

    // The segment in progress.
    uint64_t now = 0;
    Point point = none;
    walk::Position position;
    bool is_paused = false;
    uint32_t selection = 0;
    uint64_t counted_since = 0;
    uint64_t booked_ticks = 0;  // of it, to folded polls and the tracer
    std::vector<int64_t> pending_changes;
    std::vector<SampleSums> pending_samples;

    auto fields() {
        return std::tie(sites, segments, samples, peers, teams, persistent, sizes, lost_samples,
                        unknown_starts, first, init_end, finalize_begin, now, point, position.open,
                        position.open_teams, position.forked_at, is_paused, position.next_is_from_pause,
                        selection, counted_since, booked_ticks, pending_changes, pending_samples);
    }

    std::vector<FileSums> files;
    auto fields_since_2() { return std::tie(files, position.masters_phase); }
};

}  // namespace rankscope::totals
