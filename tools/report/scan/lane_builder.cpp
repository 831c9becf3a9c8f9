#include "tools/report/scan/lane_builder.hpp"

namespace rankscope::report {

bool LaneBuilder::has_snapshot(const Interval& interval) const {
    return (*snapshots_)[snapshots_->before(interval.begin)] < interval.end;
}

void LaneBuilder::add(const Interval& interval) {
    if (!snapshots_ && intervals_.size() == capacity_) {
        snapshots_.emplace(span_, capacity_);
        std::erase_if(intervals_, [&](const Interval& kept) { return !has_snapshot(kept); });
    }
    if (interval.end > interval.begin && (!snapshots_ || has_snapshot(interval)))
        intervals_.push_back(interval);
}

}  // namespace rankscope::report
