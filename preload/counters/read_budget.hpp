#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

namespace rankscope::counters {

// Keeps the time spent on reading counters to a share of a thread's time. All times are in clock ticks.
//
// While there is credit, every boundary is read. After that, runs of consecutive readings alternate with the
// pauses that pay for them. Single readings would not do: only a stretch that is read at both ends tells its
// own rate.
class ReadBudget {
public:
    // Credit is saved up for at most `memory`.
    ReadBudget(double percent, uint64_t memory)
        : price_(percent >= 100 ? 0 : static_cast<uint64_t>(100 / percent)), memory_(memory) {}

    // Charges a reading that began at `now`, and returns the time from which the next one is allowed.
    uint64_t spend(uint64_t now, uint64_t cost) {
        // A reading during which the thread lost its CPU was not that dear.
        cheapest_ = std::min(cheapest_, cost);
        const uint64_t charged = std::min(cost, 32 * cheapest_);
        paid_until_ = std::max(paid_until_, now - std::min(now, memory_)) + charged * price_;
        if (paid_until_ <= now || --left_in_run_ > 0) return now;
        // The lengths go 4, 8, 4, 16, 4, 8, 4, 32, so that they cannot keep step with the program's loop.
        left_in_run_ = shortest_run << std::countr_zero(++runs_ | 8U);
        return paid_until_;
    }

private:
    static constexpr uint32_t shortest_run = 4;

    uint64_t price_;  // of one tick of reading
    uint64_t memory_;
    uint64_t cheapest_ = UINT32_MAX;
    uint64_t paid_until_ = 0;
    uint32_t left_in_run_ = shortest_run;
    uint32_t runs_ = 0;
};

}  // namespace rankscope::counters
