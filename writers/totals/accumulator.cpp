#include "writers/totals/accumulator.hpp"

#include <algorithm>

namespace rankscope::totals {
namespace {

// In format 1, samples are records. Those at further addresses count as lost.
constexpr size_t most_sampled_addresses = 16384;

constexpr SegmentKey idle{none, none, none, SegmentKey::idle, false};

}  // namespace

void Accumulator::add_sites_up_to(uint32_t site) {
    if (site >= journal::most_sites) throw journal::Damaged("an undefined site");
    state_.sites.resize(site + 1);
}

void Accumulator::add_change(std::vector<int64_t>& changes, uint32_t member, int64_t difference) {
    if (member >= changes.size()) [[unlikely]] {
        if (member > UINT16_MAX) throw journal::Damaged("an undefined counter");
        changes.resize(member + 1);
    }
    changes[member] =
        static_cast<int64_t>(static_cast<uint64_t>(changes[member]) + static_cast<uint64_t>(difference));
}

SegmentKey Accumulator::key_until(Point to) const {
    const SegmentKey::Kind kind = state_.position.open_teams > 0 ? SegmentKey::in_team
                                  : state_.is_paused && state_.position.is_between_calls()
                                      ? SegmentKey::unmeasured
                                      : SegmentKey::outside_teams;
    return {state_.point,
            to,
            state_.position.open.empty() ? none : state_.position.open.back().site,
            kind,
            is_outside_focus(state_.now),
            state_.position.phase()};
}

// Programs repeat themselves, and to compare a key is quicker than to hash it.
uint32_t Accumulator::next_segment(const SegmentKey& key) {
    uint32_t& guess = successors_[last_segment_ % successors_.size()];
    if (guess >= state_.segments.size() || state_.segments[guess].key.segment != key ||
        state_.segments[guess].key.selection != state_.selection) [[unlikely]]
        guess = segments_.index({key, state_.selection});
    return last_segment_ = guess;
}

void Accumulator::pass(uint64_t time, const SegmentKey& key) {
    const uint64_t begin = std::exchange(state_.now, std::max(time, state_.now));
    if (placer_.has_any_until(state_.now)) [[unlikely]]
        placer_.place(begin, state_.now, key, state_.position);
    if (scope_ == samples_only) return;
    if (work_.has_any_before(state_.now)) [[unlikely]]
        take_work_before(state_.now);
    const uint32_t index = next_segment(key);
    SegmentSums& segment = state_.segments[index];
    const uint64_t ticks = state_.now - begin;
    ++segment.count;
    segment.ticks += ticks - std::min(ticks, std::exchange(state_.booked_ticks, 0));
    if (state_.counted_since > begin) [[unlikely]]
        segment.uncounted_ticks += state_.counted_since - begin;

    for (uint32_t member = 0; member < state_.pending_changes.size(); ++member) {
        add_change(segment.changes, member, state_.pending_changes[member]);
    }
    state_.pending_changes.clear();
    if (!state_.pending_samples.empty()) [[unlikely]]
        place_samples(index);
}

// In one piece, so that the key stays in registers.
[[gnu::flatten]] void Accumulator::pass_until(uint64_t time, Point to) {
    pass(time, key_until(to));
}

[[gnu::noinline]] void Accumulator::take_work_before(uint64_t time) {
    work_.take_before(time, [&](const journal::TracerWork& work) {
        const uint64_t ticks = std::min(work.duration, time - work.start);
        const SegmentKey key{
            none, none, none, SegmentKey::tracer, is_outside_focus(work.start), state_.position.phase()};
        SegmentSums& segment = segments_[{key, state_.selection}];
        ++segment.count;
        segment.ticks += ticks;
        state_.booked_ticks += ticks;
        for (walk::Frame& call : state_.position.open) call.since = std::min(call.since + ticks, time);
    });
}

[[gnu::noinline]] void Accumulator::place_samples(uint32_t segment) {
    for (const SampleSums& sample : state_.pending_samples) {
        const SampleSums::Key place{segment, sample.key.address};
        const bool fits = state_.samples.size() < most_sampled_addresses || samples_.find(place) != nullptr;
        (fits ? samples_[place].count : state_.lost_samples) += sample.count;
    }
    state_.pending_samples.clear();
}

// The time of a call that is nested in itself counts once.
void Accumulator::add_inclusive_time() {
    const walk::Frame& call = state_.position.open.back();
    if (std::none_of(state_.position.open.begin(), state_.position.open.end() - 1,
                     [&](const walk::Frame& outer) { return outer.site == call.site; })) {
        at(call.site).ticks += state_.now - std::min(call.since, state_.now);
    }
}

void Accumulator::take(const journal::Sample& record) {
    if (scope_ == samples_only) return;
    // A thread that polls for hours reaches no boundary.
    for (SampleSums& pending : state_.pending_samples) {
        if (pending.key.address == record.address) return void(++pending.count);
    }
    if (state_.pending_samples.size() == most_sampled_addresses) return void(++state_.lost_samples);
    state_.pending_samples.push_back({{0, record.address}, 1});
}

void Accumulator::take(const journal::CountersStart& record) {
    if (state_.first == 0) state_.first = state_.now = record.time.ticks;
    state_.selection = record.selection;
    state_.counted_since = record.time.ticks;
    state_.pending_changes.clear();
}

void Accumulator::switch_recording(uint64_t time, bool on) {
    pass_until(time, none);
    state_.is_paused = !on;
}

void Accumulator::begin_team(const journal::TeamBegin& record) {
    if (position().forked_at == 0) {
        pass(record.time.ticks, idle);
    } else {
        // Counters and samples are not read at the fork, and nearly all of them come from before it.
        cross(position().forked_at, enter_point(record.site));
        SegmentKey key = key_until(none);
        key.from = none;
        key.kind = SegmentKey::forking;
        pass(record.time.ticks, key);
    }
    state_.point = enter_point(record.site);
}

void Accumulator::add_team(const walk::Frame& team, uint32_t level, uint64_t time) {
    if (scope_ == samples_only) return;
    TeamSums& sums =
        teams_[{team.site, team.team_size, level, position().phase_around(&team - position().open.data())}];
    ++sums.count;
    sums.sum_of_times += std::max(time, state_.now);
}

void Accumulator::join(uint64_t time, const walk::Frame& team) {
    add_team(team, position().teams_led() - 1, time);
}

// The barrier gets no time here. TeamSums gives it later.
std::optional<uint64_t> Accumulator::masters_join(uint64_t, bool has_arrived) {
    if (!has_arrived) return std::nullopt;
    add_team(position().open[0], none, state_.now);
    return state_.now;
}

void Accumulator::end_at(uint64_t time, bool as_worker) {
    as_worker ? pass(time, idle) : cross(time, none);
}

SegmentSums& Accumulator::inside_folded_calls(uint32_t site) {
    SegmentKey key = key_until(leave_point(site));
    key.from = enter_point(site);
    key.inside = site;
    return segments_[{key, state_.selection}];
}

// Failed polls, or small calls on a file. Their time is taken out of the segment that they interrupt.
void Accumulator::add_folded_calls(const journal::FoldedPolls& record) {
    CallSums& sums = at(record.site);
    sums.calls += record.calls.value;
    sums.ticks += record.ticks_inside.value;
    SegmentSums& inside = inside_folded_calls(record.site);
    inside.count += record.calls.value;
    inside.ticks += record.ticks_inside.value;
    state_.booked_ticks += record.ticks_inside.value;
    take_work_before(record.time.ticks);
}

void Accumulator::add_folded_counter(const journal::FoldedCounter& record) {
    add_change(state_.pending_changes, record.member, static_cast<int64_t>(record.outside.value));
    add_change(inside_folded_calls(record.site).changes, record.member,
               static_cast<int64_t>(record.inside.value));
}

}  // namespace rankscope::totals
