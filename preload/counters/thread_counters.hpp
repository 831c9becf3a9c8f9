#pragma once

#include <optional>
#include <span>

#include "preload/counters/polled_counters.hpp"
#include "preload/counters/switch_log.hpp"

namespace rankscope::counters {

// The counters of one system thread, made, read and destroyed on it. A forked child does not inherit the
// kernel's pages: it may destroy this object, and must call nothing else.
class ThreadCounters {
public:
    // One thread of each host also counts the uncore events, `for_node`.
    explicit ThreadCounters(const CounterSet& set, bool for_node = false);

    // The indices of the definitions that this thread counts.
    const std::vector<uint32_t>& members() const { return members_; }
    // Why it counts fewer than the set does, or empty.
    const std::string& shortfall() const { return shortfall_; }

    // To be asked at each boundary, and followed by read() if true.
    bool may_have_changed(uint64_t now) const {
        if (((*fault_head_ ^ seen_fault_head_) | (*switch_head_ ^ seen_switch_head_)) != 0 ||
            now >= next_poll_)
            return true;
        skipped_at_ = now;
        return false;
    }

    // One value per member.
    std::span<const uint64_t> read(uint64_t now);
    // Makes the next read ignore the budget and the minimum interval, for the sake of a last one.
    void skip_interval() { next_poll_ = 0; }

    // Page faults between these two are the tracer's, and are not counted.
    void begin_own_work();
    void end_own_work();

private:
    static constexpr __u64 never_moves = 0;

    size_t add_member(size_t definition);
    void follow_switches(uint64_t now);

    const volatile __u64* fault_head_ = &never_moves;
    const volatile __u64* switch_head_ = &never_moves;
    uint64_t seen_fault_head_ = 0;
    uint64_t seen_switch_head_ = 0;
    uint64_t next_poll_ = 0;
    mutable uint64_t skipped_at_ = 0;  // the latest boundary at which the thread's groups were not read

    Clock clock_;
    std::vector<FaultRing> fault_rings_;
    std::vector<size_t> fault_slots_;
    std::optional<SwitchLog> switch_log_;
    std::vector<size_t> switch_slots_;
    std::vector<size_t> time_slots_;
    uint64_t started_ns_ = 0;
    std::vector<PolledCounters> polled_;

    std::vector<uint32_t> members_;
    std::vector<uint64_t> values_;
    std::string shortfall_;
};

}  // namespace rankscope::counters
