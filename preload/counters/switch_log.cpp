#include "preload/counters/switch_log.hpp"

#include <algorithm>
#include <ctime>

#include "config/system/timed_event.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope::counters {

perf_event_attr SwitchLog::attr() {
    perf_event_attr attr = timed_event();
    attr.context_switch = 1;
    return attr;
}

SwitchLog::SwitchLog() : ring_(Descriptor(attr()), 1) {
    resumed_at_ns_ = Clock::nanoseconds(CLOCK_MONOTONIC);
    resumed_at_cpu_ns_ = ring_.page().time_running;
}

// The kernel writes only while this thread is switched out, so an unchanged head means a consistent view.
void SwitchLog::advance_to(uint64_t monotonic_ns) {
    for (uint64_t end = head(); position_ != end; end = head()) {
        uint64_t position = position_;
        uint64_t off_cpu = 0;
        uint64_t resumed_at = resumed_at_ns_;
        uint64_t resumed_at_cpu = resumed_at_cpu_ns_;
        if (end - position > ring_.ring_size()) {
            // Records were overwritten, but the page holds the CPU time as of the last switch-in.
            position = end;
            resumed_at = time_in(end - switch_size);
            resumed_at_cpu = ring_.page().time_running;
            const auto elapsed = static_cast<int64_t>(resumed_at - resumed_at_ns_);
            const auto ran = static_cast<int64_t>(resumed_at_cpu - resumed_at_cpu_ns_);
            off_cpu = static_cast<uint64_t>(std::max<int64_t>(elapsed - ran, 0));
        }
        for (; position != end && time_out(position) <= monotonic_ns; position += switch_size) {
            off_cpu += time_in(position) - time_out(position);
            resumed_at_cpu += time_out(position) - resumed_at;
            resumed_at = time_in(position);
        }
        if (position == end) resumed_at_cpu = ring_.page().time_running;
        if (head() != end) continue;
        position_ = position;
        off_cpu_ns_ += off_cpu;
        resumed_at_ns_ = resumed_at;
        resumed_at_cpu_ns_ = resumed_at_cpu;
        return;
    }
}

}  // namespace rankscope::counters
