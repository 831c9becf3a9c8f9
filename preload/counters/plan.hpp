#pragma once

#include <optional>
#include <span>

#include "preload/counters/event.hpp"

namespace rankscope::counters {

struct PlannedGroup {
    std::vector<Encoding> members;
    bool ran = false;  // false if the PMU had no room even for its leader, or serves other cores
    bool in_user_space = false;
    bool is_mapped = false;  // for reading in user space, or only to free its members' descriptors
    // What one reading took. There is no time for user space where it cannot read.
    uint64_t system_call_ns = 0;
    std::optional<uint64_t> user_space_ns;

    bool node_wide() const { return members[0].cpu >= 0; }
};

enum class Fit { refused, waits, runs };

// Opens the encodings as one group and sees whether it runs. A group that merely opens may never get its
// turn, because the kernel does not allow for the NMI watchdog and other pinned events.
Fit try_group(std::span<const Encoding> members);

// Puts the encodings of the polled events into few groups, and tells each where it went. The events of each
// list in `together` share a group if they fit into one.
std::vector<PlannedGroup> form_groups(std::vector<Event>& events,
                                      const std::vector<std::vector<size_t>>& together);

// Reading another CPU's uncore event interrupts that CPU, so it is done at most every 10 ms.
inline double read_interval_us(bool node_wide, double configured) {
    return node_wide && configured < 10'000 ? 10'000 : configured;
}

// The groups that an event's encodings are in, in ascending order.
std::vector<size_t> groups_of(const Event& event);

}  // namespace rankscope::counters
