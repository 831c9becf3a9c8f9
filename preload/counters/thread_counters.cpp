#include "preload/counters/thread_counters.hpp"

#include "preload/counters/refusal.hpp"

namespace rankscope::counters {

ThreadCounters::ThreadCounters(const CounterSet& set) : set_(set) {
    for (uint32_t index = 0; index < set.events().size(); ++index) {
        const Event& event = set.events()[index];
        if (!event.available()) continue;
        const perf_event_attr& attr = event.encodings[0].attr;
        try {
            if (event.reading == Reading::fault_ring) fault_rings_.emplace_back(attr);
            if (event.reading == Reading::switch_log && !switch_log_) switch_log_.emplace();
            if (event.reading == Reading::system_call) groups_.emplace_back(std::span(&attr, 1));
            members_.push_back(index);
        } catch (const Refusal& refusal) {
            shortfall_ = explain(refusal, attr);
        }
    }
    values_.resize(members_.size());
    if (!fault_rings_.empty()) fault_head_ = &fault_rings_[0].head();
    if (switch_log_) switch_head_ = &switch_log_->head();
    if (!groups_.empty() || fault_rings_.size() > 1) next_poll_ = 0;
    const uint64_t now = set.clock().now();
    started_ns_ = static_cast<uint64_t>(static_cast<double>(now) * set.clock().ns_per_tick());
    read(now);
}

std::span<const uint64_t> ThreadCounters::read(uint64_t now) {
    seen_fault_head_ = *fault_head_;
    if (*switch_head_ != seen_switch_head_) {
        // A switch after `now` belongs to the next interval.
        const Clock& clock = set_.clock();
        const uint64_t monotonic_ns = Clock::nanoseconds(CLOCK_MONOTONIC);
        const auto ago_ns =
            static_cast<uint64_t>(static_cast<double>(clock.now() - now) * clock.ns_per_tick());
        switch_log_->advance_to(monotonic_ns - ago_ns);
        seen_switch_head_ = switch_log_->position();
    }
    auto ring = fault_rings_.begin();
    auto group = groups_.begin();
    for (size_t slot = 0; slot < members_.size(); ++slot) {
        const Event& event = set_.events()[members_[slot]];
        if (event.reading == Reading::fault_ring) {
            values_[slot] = ring->count(ring->head());
            ++ring;
        } else if (event.reading == Reading::switch_log) {
            values_[slot] =
                event.counts_time() ? started_ns_ + switch_log_->off_cpu_ns() : switch_log_->switches();
        } else {
            group->read();
            values_[slot] = group++->count(0);
        }
    }
    return values_;
}

void ThreadCounters::begin_own_work() {
    for (FaultRing& ring : fault_rings_) ring.begin_own_work();
}

void ThreadCounters::end_own_work() {
    for (FaultRing& ring : fault_rings_) {
        const uint64_t moved = ring.end_own_work();
        if (&ring.head() == fault_head_) seen_fault_head_ += moved;
    }
}

}  // namespace rankscope::counters
