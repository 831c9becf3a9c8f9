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
    if (planned_.is_mapped) group_->map_pages();
}

std::optional<uint64_t> LastingGroup::read() {
    const Group::Pages pages =
        group_ && planned_.in_user_space ? group_->read_in_user_space() : Group::Pages::unreadable;
    // Groups start at different times, so the first reading cannot take its time from another.
    is_waiting_ = pages == Group::Pages::off_pmu && totals_.enabled_ns() != 0;
    if (is_waiting_) return std::nullopt;
    return pages == Group::Pages::on_pmu ? take_reading() : read_by_system_call();
}

uint64_t LastingGroup::read_by_system_call() {
    if (group_ && group_->read_by_system_call()) return take_reading();
    const uint64_t before = totals_.enabled_ns();
    replace();
    return totals_.enabled_ns() - before;
}

void LastingGroup::add_waiting_time(uint64_t elapsed_ns) {
    const uint64_t enabled = totals_.enabled_ns() + elapsed_ns;
    take_reading();
    totals_.set_enabled_ns(std::max(totals_.enabled_ns(), enabled));
}

uint64_t LastingGroup::take_reading() {
    const uint64_t before = totals_.enabled_ns();
    if (group_) totals_.set_to_sum(before_opening_, group_->reading());
    totals_.set_enabled_ns(std::max(totals_.enabled_ns(), before));
    return totals_.enabled_ns() - before;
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
