#pragma once

#include <algorithm>

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

struct Stretch {
    Ticks begin = 0;
    Ticks end = UINT64_MAX;

    Ticks clamp(Ticks time) const { return std::min(std::max(time, begin), end); }
    bool holds(Ticks time) const { return time >= begin && time <= end; }
    Ticks overlap(Ticks from, Ticks to) const { return clamp(to) - clamp(from); }
    Ticks length() const { return end - begin; }
};

// Moments at which every location's state is noted: one in each of many equal slices of the run. They lie
// irregularly in their slices, so that no loop keeps step with them.
class Instants {
public:
    Instants(Stretch span, size_t count);

    uint32_t size() const { return static_cast<uint32_t>(times_.size() - 1); }
    // The one after the last is never reached.
    Ticks operator[](size_t index) const { return times_[index]; }
    // The number of instants before `time`.
    uint32_t before(Ticks time) const {
        if (time <= begin_) return 0;
        const double slice = static_cast<double>(time - begin_) * slices_per_tick_;
        auto index = static_cast<uint32_t>(std::clamp<double>(slice - 1, 0, size()));
        while (times_[index] < time) ++index;
        return index;
    }

private:
    Ticks begin_;
    double slices_per_tick_;
    std::vector<Ticks> times_;
};

}  // namespace rankscope::report
