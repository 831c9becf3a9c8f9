#pragma once

#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// Collects one location's intervals for the timeline: all while they fit, and then only those in which a
// snapshot falls.
class LaneBuilder {
public:
    LaneBuilder(const Plan& plan, size_t capacity) : span_(plan.span), capacity_(capacity) {}

    void add(const Interval& interval);
    void write(uint32_t location, Table<Interval>& intervals, Table<Slice>& slices) const {
        const Slice slice{snapshots_ ? span_.length() / capacity_ + 1 : 0};
        intervals.put(location, intervals_);
        slices.put(location, {&slice, 1});
    }

private:
    bool has_snapshot(const Interval& interval) const;

    TimeSpan span_;
    size_t capacity_;
    std::optional<Snapshots> snapshots_;
    std::vector<Interval> intervals_;
};

}  // namespace rankscope::report
