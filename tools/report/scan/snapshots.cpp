#include "tools/report/scan/snapshots.hpp"

#include <random>

namespace rankscope::report {

Snapshots::Snapshots(TimeSpan span, size_t count)
    : begin_(span.begin), slices_per_tick_(ratio(count, span.length())) {
    std::mt19937 random;  // the standard fixes its sequence, so results repeat everywhere
    for (size_t slice = 0; slice < count; ++slice) {
        const double position = static_cast<double>(slice) + static_cast<double>(random()) / 0x1p32;
        times_.push_back(begin_ + static_cast<Ticks>(position / slices_per_tick_));
    }
    times_.push_back(UINT64_MAX);
}

}  // namespace rankscope::report
