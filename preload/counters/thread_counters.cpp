#include "preload/counters/thread_counters.hpp"

#include "preload/counters/admission.hpp"

namespace rankscope::counters {

ThreadCounters::ThreadCounters(const CounterSet& set, bool for_node) : clock_(set.clock()) {
    const auto refused = [&](const Refusal& refusal, const Encoding& encoding) {
        shortfall_ = "some threads lack counters: " + explain(refusal, encoding);
    };
    for (size_t index = 0; index < set.events().size(); ++index) {
        const Event& event = set.events()[index];
        if (!event.available()) continue;
        try {
            if (event.reading == Reading::fault_ring) {
                fault_rings_.emplace_back(event.first().attr);
                fault_slots_.push_back(add_member(index));
            } else if (event.reading == Reading::switch_log) {
                if (!switch_log_) switch_log_.emplace();
                (event.counts_time() ? time_slots_ : switch_slots_).push_back(add_member(index));
            }
        } catch (const Refusal& refusal) {
            refused(refusal, event.first());
        }
    }
    if (const uint32_t cpu_time = set.hidden_cpu_time(); cpu_time != 0) {
        try {
            if (!switch_log_) switch_log_.emplace();
            time_slots_.push_back(add_member(cpu_time));
        } catch (const Refusal&) {
            // The report then scales by wall time.
        }
    }
    if (!fault_rings_.empty()) fault_head_ = &fault_rings_[0].head();
    if (switch_log_) switch_head_ = &switch_log_->head();
    const uint64_t now = clock_.now();
    started_ns_ = static_cast<uint64_t>(static_cast<double>(now) * clock_.ns_per_tick());

    const auto enlisted = [this](size_t definition) { return add_member(definition); };
    polled_.reserve(2);
    if (!set.groups().empty()) polled_.emplace_back(set, false, enlisted, refused);
    if (for_node) polled_.emplace_back(set, true, enlisted, refused);

    // Running the reading code once takes its page faults out of the measurement.
    if (switch_log_) follow_switches(now);
    read(now);
}

size_t ThreadCounters::add_member(size_t definition) {
    members_.push_back(static_cast<uint32_t>(definition));
    values_.push_back(0);
    return values_.size() - 1;
}

std::span<const uint64_t> ThreadCounters::read(uint64_t now) {
    const bool forced = next_poll_ == 0;
    const bool skips = !forced && !polled_.empty() && now < polled_[0].due();
    if (now >= next_poll_) {
        // Only the first ring is watched, so any others are looked at on every boundary.
        next_poll_ = fault_rings_.size() > 1 ? 1 : UINT64_MAX;
        for (PolledCounters& polled : polled_) {
            if (forced || now >= polled.due()) polled.read(now, skipped_at_, values_.data());
            next_poll_ = std::min(next_poll_, polled.due());
        }
    }
    if (skips) skipped_at_ = now;
    seen_fault_head_ = *fault_head_;
    for (size_t ring = 0; ring < fault_rings_.size(); ++ring)
        values_[fault_slots_[ring]] = fault_rings_[ring].count();
    if (*switch_head_ != seen_switch_head_) follow_switches(now);
    return values_;
}

void ThreadCounters::follow_switches(uint64_t now) {
    // A switch after `now` belongs to the next interval. The clocks are read again if one comes between them.
    uint64_t head = 0;
    uint64_t now_ns = 0;
    do {
        head = *switch_head_;
        const auto ago_ns = static_cast<double>(clock_.now() - now) * clock_.ns_per_tick();
        now_ns = Clock::nanoseconds(CLOCK_MONOTONIC) - static_cast<uint64_t>(ago_ns);
    } while (head != *switch_head_);
    switch_log_->advance_to(now_ns);
    seen_switch_head_ = switch_log_->position();
    for (size_t slot : switch_slots_) values_[slot] = switch_log_->switches();
    for (size_t slot : time_slots_) values_[slot] = started_ns_ + switch_log_->off_cpu_ns();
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
