#include "writers/clock/clock.hpp"

#include "config/system/kernel_files.hpp"

namespace rankscope {
namespace {

// The kernel keeps the counter as its clock source only while it is steady and equal on all CPUs.
bool kernel_trusts_cycle_counter() {
    const std::string source =
        kernel_setting("/sys/devices/system/clocksource/clocksource0/current_clocksource");
    return !source.empty() && source == cycle_counter::clock_source;
}

}  // namespace

Clock::Clock(bool may_count_cycles) : counts_cycles_(may_count_cycles && kernel_trusts_cycle_counter()) {
    if (!counts_cycles_) return;
    const Reading first = reading();
    Reading last = first;
    while (last.monotonic_ns - first.monotonic_ns < 200'000) last = reading();
    ns_per_tick_ = static_cast<double>(last.monotonic_ns - first.monotonic_ns) /
                   static_cast<double>(last.ticks - first.ticks);
}

Clock::Reading Clock::reading() const {
    // The quickest of a few tries was not interrupted.
    Reading best{};
    uint64_t quickest = UINT64_MAX;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const uint64_t before = now();
        const uint64_t monotonic = nanoseconds(CLOCK_MONOTONIC);
        const uint64_t wall = nanoseconds(CLOCK_REALTIME);
        const uint64_t took = now() - before;
        if (took < quickest) {
            quickest = took;
            best = {counts_cycles_ ? before + took / 4 : monotonic, monotonic, wall};
        }
    }
    return best;
}

uint64_t Clock::nanoseconds(clockid_t clock) {
    timespec time{};
    clock_gettime(clock, &time);
    return static_cast<uint64_t>(time.tv_sec) * 1'000'000'000 + static_cast<uint64_t>(time.tv_nsec);
}

}  // namespace rankscope
