#pragma once

#include <algorithm>
#include <cstdint>

namespace rankscope::counters {

// The running total of an event that may have to take turns on the PMU. Each stretch that it misses is
// filled in once, at its latest rate, since scaling the whole count would let the total go down. That serves
// timelines. The report's tables are scaled row by row instead.
class Estimate {
public:
    uint64_t update(uint64_t count, uint64_t enabled_ns, uint64_t running_ns) {
        count_ = std::max(count_, count);
        if (running_ns > running_ns_) learn_rate(running_ns);
        // A stretch that was missed before the first turn waits for a rate.
        if (enabled_ns > running_ns + filled_ns_ && window_ns_ > 0) {
            const uint64_t missed_ns = enabled_ns - running_ns - filled_ns_;
            filled_ += static_cast<double>(missed_ns) * static_cast<double>(window_count_) /
                       static_cast<double>(window_ns_);
            filled_ns_ += missed_ns;
        }
        return filled_ns_ == 0 ? count_ : count_ + static_cast<uint64_t>(filled_);
    }

private:
    // About one turn, as the kernel rotates groups every 1 to 4 ms.
    static constexpr uint64_t window_length_ns = 2'000'000;

    void learn_rate(uint64_t running_ns) {
        const uint64_t ran_ns = running_ns - running_ns_;
        if (ran_ns >= window_length_ns) {
            window_count_ = window_ns_ = 0;
        } else if (window_ns_ >= 2 * window_length_ns) {
            window_count_ /= 2;
            window_ns_ /= 2;
        }
        window_count_ += count_ - count_at_running_ns_;
        window_ns_ += ran_ns;
        count_at_running_ns_ = count_;
        running_ns_ = running_ns;
    }

    uint64_t count_ = 0;
    uint64_t running_ns_ = 0;
    uint64_t count_at_running_ns_ = 0;
    uint64_t window_count_ = 0;
    uint64_t window_ns_ = 0;
    uint64_t filled_ns_ = 0;
    double filled_ = 0;
};

}  // namespace rankscope::counters
