#pragma once

#include "preload/counters/perf_event.hpp"

namespace rankscope::counters {

// The calling thread's context switches and its time off the CPU, from the kernel's records of them.
// Unlike the context-switches event, these are open to an ordinary user. Needs Linux 4.3.
class SwitchLog {
public:
    static perf_event_attr attr();

    // Throws Refusal.
    SwitchLog();

    const volatile __u64& head() const { return ring_.head(); }
    // Equals head() when every switch has been taken in.
    uint64_t position() const { return position_; }

    // Takes in the switches that began before `monotonic_ns`.
    void advance_to(uint64_t monotonic_ns);
    uint64_t switches() const { return position_ / switch_size; }
    uint64_t off_cpu_ns() const { return off_cpu_ns_; }

private:
    // A switch leaves two records, out and in, each a header and a time.
    static constexpr uint64_t switch_size = 32;
    uint64_t time_out(uint64_t position) const { return ring_.ring_word(position + 8); }
    uint64_t time_in(uint64_t position) const { return ring_.ring_word(position + 24); }

    Mapping ring_;
    uint64_t position_ = 0;
    uint64_t off_cpu_ns_ = 0;
    // The newest switch-in that we know of, on the monotonic clock and in CPU time.
    uint64_t resumed_at_ns_ = 0;
    uint64_t resumed_at_cpu_ns_ = 0;
};

}  // namespace rankscope::counters
