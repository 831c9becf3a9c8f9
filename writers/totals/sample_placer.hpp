#pragma once

#include <queue>

#include "writers/totals/samples.hpp"
#include "writers/walk/position.hpp"

namespace rankscope::totals {

// Finds the segments in which a location's samples fell, while its records are walked.
class SamplePlacer {
public:
    void await(uint64_t time) {
        times_.push(time);
        next_ = times_.top();
    }
    bool has_any_until(uint64_t time) const { return next_ <= time; }

    // Those before `begin` came too late, and stay without a place.
    void place(uint64_t begin, uint64_t end, const SegmentKey& segment, const walk::Position& position);
    std::vector<SamplePlace> take_places(uint32_t location);

private:
    uint64_t next_ = UINT64_MAX;
    std::priority_queue<uint64_t, std::vector<uint64_t>, std::greater<>> times_;
    std::vector<SamplePlace> places_;
};

}  // namespace rankscope::totals
