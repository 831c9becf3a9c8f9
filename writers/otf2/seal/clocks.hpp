#pragma once

#include <map>

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/seal/clock_fit.hpp"

namespace rankscope::otf2 {

// Puts the clocks of all hosts on the first one's scale. Each starts from its wall clock, and is then
// corrected so that no sampled message arrives before it was sent.
class Clocks {
public:
    void add(const Part& part);
    // After all parts have been added. False if some clock's error has no bound.
    bool align();

    // A process's moment, and its length of time, in the archive's ticks.
    uint64_t common_ticks(const Part& part, uint64_t ticks) const {
        return common_ticks(clock_of(part), ticks);
    }
    uint64_t common_duration(const Part& part, uint64_t ticks) const;

    void write_offsets(OTF2_DefWriter* writer, const Part& part) const;
    void write_properties(OTF2_GlobalDefWriter* writer) const;

private:
    // `before` on one clock preceded `after` on another.
    struct Order {
        uint32_t before_clock;
        uint32_t after_clock;
        uint64_t before;
        uint64_t after;
        bool is_certain;
    };

    struct Clock {
        journal::ClockReading first;  // these two come from the one process that ran longest
        journal::ClockReading last;
        uint64_t begin;
        uint64_t end;
        std::vector<Knot> correction = {};  // empty until it is aligned
        std::vector<const Order*> orders = {};

        double ticks_per_ns() const { return journal::ticks_per_ns(first, last); }
        double ns_since_begin(uint64_t ticks) const;
    };

    struct Sample : ClockSample {
        uint32_t clock;
    };

    const Clock& clock_of(const Part& part) const {
        return clocks_[by_name_.at(part.contents.process.clock)];
    }
    void find_orders();
    void correct(uint32_t index);
    // Nanoseconds since the first clock's beginning, by that clock's wall time alone.
    double wall_time(const Clock& clock, uint64_t ticks) const;
    double corrected_time(const Clock& clock, uint64_t ticks) const;
    uint64_t common_ticks(const Clock& clock, uint64_t ticks) const;

    std::vector<Clock> clocks_;
    std::map<std::string, uint32_t> by_name_;
    std::vector<Sample> samples_;
    std::vector<Order> orders_;
};

}  // namespace rankscope::otf2
