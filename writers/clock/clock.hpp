#pragma once

#include <cstdint>
#include <ctime>

#include "writers/clock/cycle_counter.hpp"
#include "writers/journal/clock_reading.hpp"

namespace rankscope {

// The source of all timestamps. Processes on one host get the same ticks from it.
class Clock {
public:
    using Reading = journal::ClockReading;

    // Picks the source and measures its rate, which takes 0.2 ms.
    explicit Clock(bool may_count_cycles = true);

    uint64_t now() const {
        if (counts_cycles_) [[likely]]
            return cycle_counter::read();
        return nanoseconds(CLOCK_MONOTONIC);
    }

    Reading reading() const;
    bool counts_cycles() const { return counts_cycles_; }
    // Good to about 100 ppm. The archive's own rate comes from readings that span the run.
    double ns_per_tick() const { return ns_per_tick_; }

    static uint64_t nanoseconds(clockid_t clock);

private:
    bool counts_cycles_;
    double ns_per_tick_ = 1;
};

}  // namespace rankscope
