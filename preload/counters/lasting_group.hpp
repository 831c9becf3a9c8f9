#pragma once

#include "preload/counters/group.hpp"
#include "preload/counters/plan.hpp"

namespace rankscope::counters {

// A group whose totals go on when the application closes its descriptors, as some close all. It is then
// opened anew, and the stretch since its last reading counts as enabled but not running, like a turn that it
// missed.
class LastingGroup {
public:
    // Throws Refusal.
    explicit LastingGroup(const PlannedGroup& planned);

    // Each gives the time enabled since the last reading. A group that waits for its turn does not know that,
    // and needs one of the other two calls next.
    std::optional<uint64_t> read();
    uint64_t read_by_system_call();
    void add_waiting_time(uint64_t elapsed_ns);

    bool is_waiting() const { return is_waiting_; }
    const GroupReading& totals() const { return totals_; }

private:
    void open();
    void replace();
    uint64_t take_reading();
    uint64_t clock_ns() const;

    const PlannedGroup& planned_;
    std::optional<Group> group_;  // empty for good once it has failed to open
    uint64_t opened_at_ns_ = 0;
    bool is_waiting_ = false;
    GroupReading before_opening_;
    GroupReading totals_;
};

}  // namespace rankscope::counters
