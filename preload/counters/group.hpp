#pragma once

#include <span>
#include <vector>

#include "preload/counters/event.hpp"
#include "preload/counters/perf_event.hpp"

namespace rankscope::counters {

// Events of one PMU that the kernel runs together, and that are read at one moment.
class Group {
public:
    // Opens and starts them. Throws Refusal.
    explicit Group(std::span<const Encoding> members);

    // Maps the members' pages if locked memory allows. That also frees all descriptors but the leader's.
    void map_pages();

    // False if it is not possible just now, and the values then need a system call.
    bool read_in_user_space();
    // Keeps the previous values if the kernel gives none.
    void read_by_system_call();

    uint64_t enabled_ns() const { return values_[1]; }
    uint64_t running_ns() const { return values_[2]; }
    uint64_t count(size_t member) const { return values_[header_words + member]; }

private:
    static constexpr size_t header_words = 3;

    std::vector<Descriptor> descriptors_;
    std::vector<Mapping> pages_;
    std::vector<uint64_t> values_;  // as read() lays them out
};

}  // namespace rankscope::counters
