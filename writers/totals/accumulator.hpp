#pragma once

#include <optional>

#include "writers/journal/records/all.hpp"
#include "writers/totals/sample_placer.hpp"
#include "writers/totals/state.hpp"
#include "writers/walk/pending_work.hpp"

namespace rankscope::totals {

// The sink that sums up one location's time and counters, and places its samples. The sums' size depends on
// the program, and not on how long it runs. The companion uses it for the records that it does not store, and
// the converter for the rest.
class Accumulator {
public:
    enum Scope : bool { samples_only, everything };

    Accumulator(Scope scope, State state) : scope_(scope), state_(std::move(state)) {}
    Accumulator(const Accumulator&) = delete;

    State& state() { return state_; }
    SamplePlacer& placer() { return placer_; }
    walk::Position& position() { return state_.position; }
    bool sums_everything() const { return scope_ == everything; }

    [[gnu::always_inline]] void enter(uint64_t time, walk::Frame& frame, walk::Boundary) {
        if (!frame.is_team()) cross(time, enter_point(frame.site));
        frame.since = state_.now;
        if (scope_ == everything && frame.kind != walk::Frame::resumed_phase)
            at(frame.site).count_call(state_.now);
    }
    [[gnu::always_inline]] void leave(uint64_t time, const walk::Frame& frame, walk::Boundary boundary) {
        if (boundary != walk::Boundary::masters_join) cross(time, leave_point(frame.site));
        if (scope_ == everything) add_inclusive_time();
    }
    void begin_team(const journal::TeamBegin& record);
    void join(uint64_t time, const walk::Frame& team);
    std::optional<uint64_t> masters_join(uint64_t time, bool has_arrived);

    // Their frames say all that totals need.
    void fork(const journal::Fork&) {}
    void end_fork(uint64_t) {}
    void end_team(uint64_t) {}
    void create_task(const journal::TaskCreate&) {}
    void begin_task(const journal::TaskBegin&) {}
    void end_task(uint64_t, bool) {}

    void take(const journal::Sample& record);
    void take(const journal::SamplesLost& record) { state_.lost_samples += record.count; }
    void take(const journal::CountersStart& record);
    void take(const journal::CounterChange& record) {
        if (scope_ == everything) add_change(state_.pending_changes, record.member, record.difference);
    }
    void take(const journal::TracerWork& record) {
        if (scope_ == everything) work_.add(record);
    }
    void take(journal::OneOf<journal::CountersRead, journal::Gap, journal::TaskDiscard, journal::LockAcquire,
                             journal::LockRelease, journal::PhaseEnd> auto) {}

    // These are for the sources of events.
    CallSums& at(uint32_t site) {
        if (site >= state_.sites.size()) [[unlikely]]
            add_sites_up_to(site);
        return state_.sites[site];
    }
    void switch_recording(uint64_t time, bool on);
    void add_folded_calls(const journal::FoldedPolls& record);
    void add_folded_counter(const journal::FoldedCounter& record);

protected:
    // After the last frame has been left.
    void end_at(uint64_t time, bool as_worker);

private:
    [[gnu::always_inline]] void cross(uint64_t time, Point to) {
        if (scope_ == everything || placer_.has_any_until(time)) pass_until(time, to);
        state_.now = std::max(time, state_.now);
        state_.point = to;
    }
    bool is_outside_focus(uint64_t time) const {
        return time < state_.init_end || state_.init_end == 0 || state_.finalize_begin != 0;
    }
    void add_sites_up_to(uint32_t site);
    SegmentKey key_until(Point to) const;
    uint32_t next_segment(const SegmentKey& key);
    // Gives the time since the last boundary, and what was counted and sampled in it, to a segment.
    void pass(uint64_t time, const SegmentKey& key);
    void pass_until(uint64_t time, Point to);
    void take_work_before(uint64_t time);
    void place_samples(uint32_t segment);
    void add_inclusive_time();
    void add_team(const walk::Frame& team, uint32_t level, uint64_t time);
    SegmentSums& inside_folded_calls(uint32_t site);
    static void add_change(std::vector<int64_t>& changes, uint32_t member, int64_t difference);

    Scope scope_;
    SamplePlacer placer_;
    walk::PendingWork work_;
    State state_;
    walk::KeyedList<SegmentSums> segments_{state_.segments};
    std::array<uint32_t, 256> successors_{};  // the segment that came after each, last time
    uint32_t last_segment_ = 0;
    walk::KeyedList<SampleSums> samples_{state_.samples};
    walk::KeyedList<TeamSums> teams_{state_.teams};
};

}  // namespace rankscope::totals
