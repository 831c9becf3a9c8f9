#include "writers/totals/sample_placer.hpp"

#include <utility>

namespace rankscope::totals {

void SamplePlacer::place(uint64_t begin, uint64_t end, const SegmentKey& segment,
                         const walk::Position& position) {
    const auto team = std::ranges::find(position.open, walk::Frame::as_worker, &walk::Frame::kind);
    for (; !times_.empty() && times_.top() <= end; times_.pop()) {
        if (times_.top() >= begin)
            places_.push_back({{times_.top()}, 0, segment, team != position.open.end() ? team->site : none});
    }
    next_ = times_.empty() ? UINT64_MAX : times_.top();
}

std::vector<SamplePlace> SamplePlacer::take_places(uint32_t location) {
    for (SamplePlace& place : places_) place.location = location;
    return std::exchange(places_, {});
}

}  // namespace rankscope::totals
