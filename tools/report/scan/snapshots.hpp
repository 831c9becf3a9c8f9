#pragma once

#include <algorithm>

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// Moments at which every location's state is noted: one in each of many equal slices of the run. They lie
// irregularly in their slices, so that no loop keeps step with them.
class Snapshots {
public:
    Snapshots(TimeSpan span, size_t count);

    uint32_t size() const { return static_cast<uint32_t>(times_.size() - 1); }
    // Index size() is allowed, and gives a time after all others.
    Ticks operator[](size_t index) const { return times_[index]; }
    // The number of snapshots before `time`.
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
