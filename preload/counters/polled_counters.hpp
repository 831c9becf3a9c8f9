#pragma once

#include <functional>

#include "preload/counters/counter_set.hpp"
#include "preload/counters/estimate.hpp"
#include "preload/counters/lasting_group.hpp"

namespace rankscope::counters {

// Counters that give no sign of a change, and so are read at every boundary or interval: those of the
// calling thread, or those of its node.
class PolledCounters {
public:
    // `add_member` gives a definition its index among the values. `refused` hears of each group that won't
    // open.
    PolledCounters(const CounterSet& set, bool node_wide, const std::function<size_t(size_t)>& add_member,
                   const std::function<void(const Refusal&, const Encoding&)>& refused);

    uint64_t due() const { return due_; }
    void read(uint64_t now, uint64_t* values);

private:
    struct Source {
        const GroupReading* group;
        size_t member;
    };
    struct Addend {
        std::vector<Source> sources;  // one for each core type
        uint64_t weight;
        bool scalable;
        Estimate estimate;
    };
    struct Output {
        size_t slot;
        std::vector<Addend> addends;
        // Of the times enabled and running, if this is the first event that has them.
        std::optional<size_t> times_slot;
    };

    std::vector<LastingGroup> groups_;
    std::vector<Output> outputs_;
    uint64_t interval_;
    uint64_t due_ = UINT64_MAX;
};

}  // namespace rankscope::counters
