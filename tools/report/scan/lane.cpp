#include "tools/report/scan/lane.hpp"

namespace rankscope::report {

bool Lane::holds_instant(const Interval& interval) const {
    return (*instants_)[instants_->before(interval.begin)] < interval.end;
}

void Lane::add(const Interval& interval) {
    if (!instants_ && intervals_.size() == capacity_) {
        instants_.emplace(span_, capacity_);
        std::erase_if(intervals_, [&](const Interval& kept) { return !holds_instant(kept); });
    }
    if (interval.end > interval.begin && (!instants_ || holds_instant(interval)))
        intervals_.push_back(interval);
}

}  // namespace rankscope::report
