#include "preload/counters/lasting_group.hpp"

#include <algorithm>

#include "writers/clock/clock.hpp"

namespace rankscope::counters {

LastingGroup::LastingGroup(const PlannedGroup& planned)
    : planned_(planned), before_opening_(planned.members.size()), totals_(planned.members.size()) {
    open();
}

void LastingGroup::open() {
    group_.emplace(planned_.members);
    opened_at_ns_ = clock_ns();
    if (planned_.in_user_space || (planned_.members.size() > 1 && !planned_.node_wide())) group_->map_pages();
}

void LastingGroup::read() {
    if (group_ &&
        ((planned_.in_user_space && group_->read_in_user_space()) || group_->read_by_system_call())) {
        totals_.set_to_sum(before_opening_, group_->reading());
    } else {
        replace();
    }
}

void LastingGroup::replace() {
    // The clock may lag behind the kernel's time enabled, and the loss must show all the same.
    totals_.set_enabled_ns(
        std::max(before_opening_.enabled_ns() + clock_ns() - opened_at_ns_, totals_.enabled_ns() + 1));
    if (!group_) return;
    try {
        open();
        before_opening_ = totals_;
    } catch (const Refusal&) {
        // All further time is missed, and the coverage says so.
    }
}

// The kernel counts a thread's event as enabled only while the thread runs.
uint64_t LastingGroup::clock_ns() const {
    return Clock::nanoseconds(planned_.node_wide() ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID);
}

}  // namespace rankscope::counters
