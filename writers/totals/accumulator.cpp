#include "writers/totals/accumulator.hpp"

#include <otf2/OTF2_Events.h>

#include <algorithm>

namespace rankscope::totals {
namespace {

// Samples at further addresses count as lost.
constexpr size_t most_sampled_addresses = 16384;

}  // namespace

Accumulator::Accumulator(Scope scope, PeerGroup peer_group, State state)
    : scope_(scope), peer_group_(std::move(peer_group)), state_(std::move(state)) {}

CallSums& Accumulator::at(uint32_t site) {
    if (site >= state_.sites.size()) [[unlikely]] {
        if (site >= journal::most_sites) throw journal::Damaged("an undefined site");
        state_.sites.resize(site + 1);
    }
    return state_.sites[site];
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
    const SegmentKey::Kind kind = state_.open_teams > 0                     ? SegmentKey::in_team
                                  : state_.is_paused && state_.open.empty() ? SegmentKey::unmeasured
                                                                            : SegmentKey::outside_teams;
    return {state_.point, to, state_.open.empty() ? none : state_.open.back().site, kind,
            is_outside_mpi(state_.now)};
}

void Accumulator::pass(uint64_t time, const SegmentKey& key) {
    const uint64_t begin = std::exchange(state_.now, std::max(time, state_.now));
    if (scope_ == samples_only && state_.pending_samples.empty()) return;
    if (work_.has_any_before(state_.now)) [[unlikely]]
        take_work_before(state_.now);
    const uint32_t index = segments_.index({key, state_.selection});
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
    work_.take_before(time, [&](const journal::TracerWork& spill) {
        const uint64_t ticks = std::min(spill.duration, time - spill.start);
        const SegmentKey key{none, none, none, SegmentKey::tracer, is_outside_mpi(spill.start)};
        SegmentSums& segment = segments_[{key, state_.selection}];
        ++segment.count;
        segment.ticks += ticks;
        state_.booked_ticks += ticks;
        for (OpenCall& call : state_.open) call.since = std::min(call.since + ticks, time);
    });
}

[[gnu::noinline]] void Accumulator::place_samples(uint32_t segment) {
    for (const SampleSums& sample : state_.pending_samples) {
        const SampleSums::Key place{segment, sample.key.address};
        const bool fits = state_.samples.size() < most_sampled_addresses || samples_.contains(place);
        (fits ? samples_[place].count : state_.lost_samples) += sample.count;
    }
    state_.pending_samples.clear();
}

// The time of a call that is nested in itself counts once.
void Accumulator::add_inclusive_time() {
    const OpenCall& call = state_.open.back();
    if (std::none_of(state_.open.begin(), state_.open.end() - 1,
                     [&](const OpenCall& outer) { return outer.site == call.site; })) {
        at(call.site).ticks += state_.now - std::min(call.since, state_.now);
    }
}

[[gnu::always_inline]] inline std::optional<size_t> Accumulator::innermost(
    std::initializer_list<OpenCall::Kind> kinds) const {
    for (size_t depth = state_.open.size(); depth-- > 0;) {
        if (std::count(kinds.begin(), kinds.end(), state_.open[depth].kind) != 0) return depth;
    }
    return std::nullopt;
}

void Accumulator::leave_down_to(size_t depth, uint64_t time) {
    while (state_.open.size() > depth) leave(time);
}

void Accumulator::follow(const journal::Sample& record) {
    // A thread that polls for hours reaches no boundary.
    for (SampleSums& pending : state_.pending_samples) {
        if (pending.key.address == record.address) return void(++pending.count);
    }
    if (state_.pending_samples.size() == most_sampled_addresses) return void(++state_.lost_samples);
    state_.pending_samples.push_back({{0, record.address}, 1});
}

void Accumulator::follow(const journal::CountersStart& record) {
    if (state_.first == 0) state_.first = state_.now = record.time.ticks;
    state_.selection = record.selection;
    state_.counted_since = record.time.ticks;
    state_.pending_changes.clear();
}

void Accumulator::follow(const journal::Gap&) {
    leave_down_to(0, state_.now);
    state_.forked_at = 0;
}

// Only MPI_Init and MPI_Finalize change two communicators at once.
void Accumulator::follow(const journal::CommunicatorsChanged& record) {
    if (record.second == journal::no_communicator) return;
    if (record.created) {
        state_.init_end = record.time.ticks;
    } else {
        state_.finalize_begin = state_.open.empty() ? state_.now : state_.open.back().since;
    }
}

void Accumulator::follow(const journal::RecordingSwitched& record) {
    pass_until(record.time.ticks, none);
    state_.is_paused = !record.on;
}

void Accumulator::follow(const journal::TeamBegin& record) {
    const uint64_t forked = std::exchange(state_.forked_at, 0);
    if (forked == 0) {
        be_idle_until(record.time.ticks);
    } else {
        // Counters and samples are not read at the fork, and nearly all of them come from before it.
        cross(forked, enter_point(record.site));
        SegmentKey key = key_until(none);
        key.from = none;
        key.kind = SegmentKey::forking;
        pass(record.time.ticks, key);
    }
    state_.point = enter_point(record.site);
    state_.open.push_back({record.site, forked != 0 ? OpenCall::as_master : OpenCall::as_worker,
                           std::max(record.size, 1U), state_.now});
    ++state_.open_teams;
    if (scope_ == everything) ++at(record.site).calls;
}

void Accumulator::be_idle_until(uint64_t time) {
    const bool has_arrived = state_.open.size() == 2 && state_.open[0].kind == OpenCall::as_worker &&
                             state_.open[1].site == state_.open[0].site + 1;
    if (has_arrived && scope_ == everything) {
        TeamSums& team = teams_[{state_.open[0].site, state_.open[0].team_size, none}];
        ++team.count;
        team.sum_of_times += state_.now;
        for (const OpenCall& call : state_.open) at(call.site).ticks += state_.now - call.since;
    }
    leave_down_to(has_arrived ? 2 : 0, time);
    state_.open.clear();
    state_.open_teams = 0;
    pass(time, {none, none, none, SegmentKey::idle, false});
}

void Accumulator::follow(const journal::TeamArrive& record) {
    const std::optional<size_t> team = innermost({OpenCall::as_master, OpenCall::as_worker});
    if (!team) return;
    leave_down_to(*team + 1, record.time.ticks);
    enter(record.time.ticks, state_.open.back().site + 1, OpenCall::call);
}

void Accumulator::follow(const journal::Join& record) {
    state_.forked_at = 0;
    const std::optional<size_t> depth = innermost({OpenCall::as_master});
    if (!depth) return;
    const OpenCall region = state_.open[*depth];
    leave_down_to(*depth, record.time.ticks);
    if (scope_ == samples_only) return;
    const auto level = std::count_if(state_.open.begin(), state_.open.end(),
                                     [](const OpenCall& call) { return call.kind == OpenCall::as_master; });
    TeamSums& team = teams_[{region.site, region.team_size, static_cast<uint32_t>(level)}];
    ++team.count;
    team.sum_of_times += state_.now;
}

void Accumulator::follow(const journal::TaskCreate& record) {
    enter(record.time.ticks, record.site, OpenCall::call);
    leave(record.time.ticks);
}

void Accumulator::follow(const journal::TaskEnd& record) {
    if (const std::optional<size_t> task = innermost({OpenCall::task}))
        leave_down_to(*task, record.time.ticks);
}

void Accumulator::finish(uint64_t time) {
    if (state_.first == 0) return;
    if (!state_.open.empty() && state_.open[0].kind == OpenCall::as_worker) return be_idle_until(time);
    leave_down_to(0, time);
    cross(time, none);
}

void Accumulator::send(const journal::Message& message) {
    if (state_.next_is_unseen || state_.open.empty()) return;
    if (message.communicator != last_peer_group_.first) {
        last_peer_group_ = {message.communicator, peer_group_(message.communicator)};
    }
    if (last_peer_group_.second == 0) return;
    const uint32_t site = state_.open.back().site;
    at(site).messages.add(message.bytes);
    peers_[{site, last_peer_group_.second, message.peer}].amount.add(message.bytes);
    const auto bits = static_cast<size_t>(std::bit_width(message.bytes));
    if (bits >= state_.sizes.size()) state_.sizes.resize(bits + 1);
    state_.sizes[bits].add(message.bytes);
}

void Accumulator::move(Volume volume, uint64_t bytes) {
    if (state_.next_is_unseen || state_.open.empty()) return;
    CallSums& sums = at(state_.open.back().site);
    sums.volume = volume;
    sums.moved.add(bytes);
}

void Accumulator::count(const journal::CollectivePosted& record) {
    if (record.creates == journal::no_communicator) move(Volume::collective, record.collective.sent);
}

void Accumulator::count(const journal::RequestStarted& record) {
    if (!prepared_.contains({record.before.value})) return void(++state_.unknown_starts);
    const journal::RequestPrepared request = prepared_[{record.before.value}].request;
    if (record.request.value != record.before.value) {
        prepared_.erase({record.before.value});
        prepared_[{record.request.value}].request = request;
    }
    using enum journal::RequestPrepared::Action;
    if (request.action == send) {
        this->send(
            {request.operation.communicator, static_cast<uint32_t>(request.peer), 0, request.operation.sent});
    } else if (request.action == collective) {
        move(Volume::collective, request.operation.sent);
    }
}

void Accumulator::count(const journal::WindowAccessed& record) {
    using enum journal::WindowAccessed::Access;
    move(record.access == put   ? Volume::put
         : record.access == get ? Volume::get
                                : Volume::atomic,
         record.sent + record.received);
}

void Accumulator::count(const journal::FileAccessBegun& record) {
    if (record.mode == OTF2_IO_OPERATION_MODE_FLUSH) return;
    move(record.mode == OTF2_IO_OPERATION_MODE_READ ? Volume::file_read : Volume::file_write, record.bytes);
}

SegmentSums& Accumulator::inside_polls(uint32_t site) {
    SegmentKey key = key_until(leave_point(site));
    key.from = enter_point(site);
    key.inside = site;
    return segments_[{key, state_.selection}];
}

// The polls' time is taken out of the segment that they interrupt.
void Accumulator::count(const journal::FoldedPolls& record) {
    CallSums& sums = at(record.site);
    sums.calls += record.calls.value;
    sums.ticks += record.ticks_inside.value;
    SegmentSums& inside = inside_polls(record.site);
    inside.count += record.calls.value;
    inside.ticks += record.ticks_inside.value;
    state_.booked_ticks += record.ticks_inside.value;
    take_work_before(record.time.ticks);
}

void Accumulator::count(const journal::FoldedCounter& record) {
    add_change(state_.pending_changes, record.member, static_cast<int64_t>(record.outside.value));
    add_change(inside_polls(record.site).changes, record.member, static_cast<int64_t>(record.inside.value));
}

}  // namespace rankscope::totals
