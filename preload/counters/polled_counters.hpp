#pragma once

#include <functional>

#include "preload/counters/counter_set.hpp"
#include "preload/counters/estimate.hpp"
#include "preload/counters/lasting_group.hpp"
#include "preload/counters/read_budget.hpp"

namespace rankscope::counters {

// Counters that give no sign of a change, and so are read at every boundary that the budget allows: those of
// the calling thread, or those of its node.
class PolledCounters {
public:
    // `add_member` gives a definition its index among the values. `refused` hears of each group that won't
    // open.
    PolledCounters(const CounterSet& set, bool node_wide, const std::function<size_t(size_t)>& add_member,
                   const std::function<void(const Refusal&, const Encoding&)>& refused);

    uint64_t due() const { return due_; }
    // `skipped_at` is the latest boundary at which they were not read.
    void read(uint64_t now, uint64_t skipped_at, uint64_t* values);

private:
    struct Source {
        const GroupReading* group;
        size_t member;
    };
    struct Addend {
        std::vector<Source> sources;  // one for each core type
        int64_t weight;
        bool scalable;
        std::optional<size_t> measured_slot{};
        std::optional<size_t> measured_time_slot{};  // only the first addend that has this time
        Estimate estimate{};
        uint64_t count = 0;
        uint64_t running_ns = 0;
    };
    struct Output {
        size_t slot;
        std::vector<Addend> addends{};
        // Of the times enabled and running, if this is the first event that has them.
        std::optional<size_t> times_slot{};
    };

    void read_groups();
    static void update(Output& output, bool is_one_stretch, uint64_t* values);

    Clock clock_;
    std::vector<LastingGroup> groups_;
    std::vector<Output> outputs_;
    ReadBudget budget_;
    uint64_t recording_cost_ = 0;  // of the values of one reading
    uint64_t interval_;
    uint64_t read_at_ = 0;
    uint64_t due_ = UINT64_MAX;
};

}  // namespace rankscope::counters
