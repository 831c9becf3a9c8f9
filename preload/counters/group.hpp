#pragma once

#include <span>
#include <vector>

#include "preload/counters/perf_event.hpp"

namespace rankscope::counters {

// Events that the kernel runs together, and that are read at one moment.
class Group {
public:
    // Throws Refusal.
    explicit Group(std::span<const perf_event_attr> members);

    // Keeps the previous values if the kernel gives none.
    void read();
    uint64_t enabled_ns() const { return values_[1]; }
    uint64_t running_ns() const { return values_[2]; }
    uint64_t count(size_t member) const { return values_[header_words + member]; }

private:
    static constexpr size_t header_words = 3;

    std::vector<Descriptor> descriptors_;
    std::vector<uint64_t> values_;  // as read() lays them out
};

}  // namespace rankscope::counters
