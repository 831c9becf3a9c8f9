#pragma once

#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

struct DrawnFrame {
    uint32_t parent;  // none for the outermost
    std::string name;
    Place place;  // one of the lines at which it was seen
    Activity activity;
    bool is_phase;
};

// Tells a location's call stack over time, from its open calls, their call paths and its samples.
class StackDrawer {
public:
    explicit StackDrawer(const Analysis& analysis)
        : analysis_(analysis), definitions_(analysis.plan.definitions) {}

    // As in Picture::Stacks. Of stacks that last less than `resolution`, one stands for its neighbours.
    std::string draw(uint32_t location, TimeSpan time_range, Ticks resolution);
    const std::vector<DrawnFrame>& frames() const { return frames_; }

private:
    uint32_t frame_of(uint32_t state, const Sample* sample);
    uint32_t add_frame(DrawnFrame frame);
    uint32_t add_path(uint32_t parent, std::span<const uint32_t> sites);
    std::vector<uint32_t> sampled_path(const Sample& sample) const;
    std::vector<uint32_t> shared_path(const RowTotals& stretch) const;

    const Analysis& analysis_;
    const Definitions& definitions_;
    std::vector<DrawnFrame> frames_;
    std::map<std::pair<uint32_t, std::string>, uint32_t> numbers_;
    // Of the location being drawn.
    std::vector<RowTotals> rows_;
    std::vector<LaneState> states_;
};

}  // namespace rankscope::report
