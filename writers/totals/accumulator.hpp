#pragma once

#include <functional>

#include "writers/journal/records/all.hpp"
#include "writers/totals/state.hpp"
#include "writers/walk/keyed_list.hpp"
#include "writers/walk/pending_work.hpp"

namespace rankscope::totals {

// Folds one location's records into totals whose size depends on the program, and not on how long it runs.
// The traced process uses it for the records that it does not keep, and the converter for the rest.
class Accumulator {
public:
    // Gives the group that a communicator's peers are ranks of, or 0.
    using PeerGroup = std::function<uint32_t(uint32_t communicator)>;

    enum Scope : bool { samples_only, everything };

    Accumulator(Scope scope, PeerGroup peer_group, State state = {});
    Accumulator(const Accumulator&) = delete;

    template <typename Record>
    [[gnu::always_inline]] void operator()(const Record& record) {
        if constexpr (journal::EndsLockRequest<Record>) {
            if (is_in(OpenCall::requesting_lock)) [[unlikely]]
                leave(state_.now);
        }
        if constexpr (requires { follow(record); }) {
            follow(record);
        } else if constexpr (journal::MpiRecords::has<Record>) {
            if (scope_ == samples_only) return;
            if constexpr (requires { count(record); }) count(record);
            state_.next_is_unseen = std::is_same_v<Record, journal::Unseen>;
        }
    }

    // Ends all that is open.
    void finish(uint64_t time);

    const State& state() const { return state_; }

private:
    // These keep track of where the location is.
    void follow(const journal::Enter& record) { enter(record.time.ticks, record.site, OpenCall::call); }
    void follow(const journal::Leave& record) {
        if (is_in(OpenCall::call)) leave(record.time.ticks);
    }
    void follow(const journal::Sample& record);
    void follow(const journal::SamplesLost& record) { state_.lost_samples += record.count; }
    void follow(const journal::CountersStart& record);
    void follow(const journal::CounterChange& record) {
        if (scope_ == everything) add_change(state_.pending_changes, record.member, record.difference);
    }
    void follow(const journal::TracerWork& record) {
        if (scope_ == everything) work_.add(record);
    }
    void follow(const journal::Gap&);
    void follow(const journal::CommunicatorsChanged& record);
    void follow(const journal::RecordingSwitched& record);
    void follow(const journal::Fork& record) { state_.forked_at = record.time.ticks; }
    void follow(const journal::TeamBegin& record);
    void follow(const journal::TeamArrive& record);
    void follow(const journal::Join& record);
    void follow(const journal::TaskCreate& record);
    void follow(const journal::TaskBegin& record) { enter(record.time.ticks, record.site, OpenCall::task); }
    void follow(const journal::TaskEnd& record);
    void follow(const journal::LockRequest& record) {
        enter(record.time.ticks, record.site, OpenCall::requesting_lock);
    }
    void follow(const journal::LockAcquire&) {
        if (is_in(OpenCall::requesting_lock)) state_.open.back().kind = OpenCall::call;
    }

    void count(const journal::Sent& record) { send(record.message); }
    void count(const journal::SendPosted& record) { send(record.message); }
    void count(const journal::CollectiveDone& record) { move(Volume::collective, record.collective.sent); }
    void count(const journal::CollectivePosted& record);
    void count(const journal::RequestPrepared& record) { prepared_[{record.request.value}].request = record; }
    void count(const journal::RequestStarted& record);
    void count(const journal::RequestFreed& record) { prepared_.erase({record.request.value}); }
    void count(const journal::WindowAccessed& record);
    void count(const journal::FileAccessBegun& record);
    void count(const journal::FoldedPolls& record);
    void count(const journal::FoldedCounter& record);

    bool is_in(OpenCall::Kind kind) const { return !state_.open.empty() && state_.open.back().kind == kind; }

    [[gnu::always_inline]] void enter(uint64_t time, uint32_t site, OpenCall::Kind kind) {
        cross(time, enter_point(site));
        state_.open.push_back({site, kind, 0, state_.now});
        if (scope_ == everything) ++at(site).calls;
    }

    [[gnu::always_inline]] void leave(uint64_t time) {
        cross(time, leave_point(state_.open.back().site));
        if (scope_ == everything) add_inclusive_time();
        if (state_.open.back().team_size != 0) --state_.open_teams;
        state_.open.pop_back();
    }

    [[gnu::always_inline]] void cross(uint64_t time, Point to) {
        if (scope_ == everything || !state_.pending_samples.empty()) pass_until(time, to);
        state_.now = std::max(time, state_.now);
        state_.point = to;
    }

    bool is_outside_mpi(uint64_t time) const {
        return time < state_.init_end || state_.init_end == 0 || state_.finalize_begin != 0;
    }
    SegmentKey key_until(Point to) const;
    // Gives the time since the last boundary, and what was counted and sampled in it, to a segment.
    void pass(uint64_t time, const SegmentKey& key);
    void pass_until(uint64_t time, Point to);
    void take_work_before(uint64_t time);
    void place_samples(uint32_t segment);
    void add_inclusive_time();
    std::optional<size_t> innermost(std::initializer_list<OpenCall::Kind> kinds) const;
    void leave_down_to(size_t depth, uint64_t time);
    void be_idle_until(uint64_t time);
    SegmentSums& inside_polls(uint32_t site);
    CallSums& at(uint32_t site);
    static void add_change(std::vector<int64_t>& changes, uint32_t member, int64_t difference);
    void send(const journal::Message& message);
    void move(Volume volume, uint64_t bytes);

    Scope scope_;
    PeerGroup peer_group_;
    std::pair<uint32_t, uint32_t> last_peer_group_{};
    journal::PendingWork work_;
    State state_;
    KeyedList<SegmentSums> segments_{state_.segments};
    KeyedList<SampleSums> samples_{state_.samples};
    KeyedList<PeerSums> peers_{state_.peers};
    KeyedList<TeamSums> teams_{state_.teams};
    KeyedList<PreparedRequest> prepared_{state_.prepared};
};

}  // namespace rankscope::totals
