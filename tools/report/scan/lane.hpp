#pragma once

#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// Keeps a lane of the timeline: every interval while they fit, and then those that hold an instant.
class Lane {
public:
    Lane(const Plan& plan, size_t capacity) : span_(plan.span), capacity_(capacity) {}

    void add(const Interval& interval);
    void write(uint32_t location, Table<Interval>& intervals, Table<Slice>& slices) const {
        const Slice slice{instants_ ? span_.length() / capacity_ + 1 : 0};
        intervals.put(location, location, intervals_);
        slices.put(location, location, {&slice, 1});
    }

private:
    bool holds_instant(const Interval& interval) const;

    Stretch span_;
    size_t capacity_;
    std::optional<Instants> instants_;
    std::vector<Interval> intervals_;
};

}  // namespace rankscope::report
