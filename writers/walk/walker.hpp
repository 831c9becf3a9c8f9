#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "writers/journal/records/all.hpp"
#include "writers/walk/position.hpp"

namespace rankscope::walk {

// Gives one location's records their meaning: which frames each one opens and closes, under the rules for
// teams, tasks, locks and phases. Whatever the journal holds, its sink sees frames that nest. A sink has:
//
//   position()                            the Position, which it owns
//   enter(time, frame, boundary)          before the frame is pushed
//   leave(time, frame, boundary)          before it is popped
//   fork(record), end_fork(time)          on a master, around its team
//   begin_team(record), end_team(time)    around the frame of a parallel region
//   join(time, frame)                     on a master, before its team's frames are left
//   masters_join(time, has_arrived)       on a worker: when its team ended, if it has by `time`
//   create_task(record)                   within the frame of the creation
//   begin_task(record), end_task(time, completed)    around a task's frame
//   take(record)                          for records without a rule here, for LockAcquire, IoEnd and Gap
//
// It also takes a PhaseEnd whose phase is not open. A time of 0 means that of the latest event.
template <typename Sink>
class Walker : public Sink {
public:
    using Sink::Sink;

    template <typename Record>
    [[gnu::always_inline]] void operator()(const Record& record) {
        // Some runtimes report a test of a lock as a request, and do not say when it fails.
        if constexpr (journal::Timed<Record> && !std::is_same_v<Record, journal::LockAcquire>) {
            if (is_in(Frame::requesting_lock)) [[unlikely]]
                leave_down_to(open().size() - 1, 0, Boundary::not_read);
        }
        if constexpr (journal::Timed<Record> && !std::is_same_v<Record, journal::IoEnd>) {
            if (is_in(Frame::file_call)) [[unlikely]]
                leave_down_to(open().size() - 1, 0, Boundary::not_read);
        }
        if constexpr (journal::Timed<Record>) {
            while (is_in(Frame::ended_phase))
                [[unlikely]] leave_down_to(open().size() - 1, 0, Boundary::not_read);
        }
        if constexpr (requires { apply(record); }) {
            apply(record);
        } else {
            Sink::take(record);
            if constexpr (journal::MpiRecords::has<Record>) Sink::position().next_is_from_pause = false;
        }
    }

    // A worker writes no record for the end of its team: its closing barrier lasts until its master's join.
    void leave_joined_team(uint64_t time) {
        if (open().empty() || open()[0].kind != Frame::as_worker) return;
        const bool has_arrived = open().size() == 2 && open()[1].site == closing_barrier(open()[0]);
        if (const std::optional<uint64_t> joined = Sink::masters_join(time, has_arrived))
            leave_down_to(0, *joined, Boundary::masters_join);
    }

    void leave_all(uint64_t time) {
        end_unused_fork(time);
        leave_down_to(0, time, Boundary::not_read);
    }

private:
    static uint32_t closing_barrier(const Frame& team) { return team.site + 1; }

    [[gnu::always_inline]] void apply(const journal::Enter& record) {
        push(record.time.ticks, {record.site, Frame::call});
    }
    [[gnu::always_inline]] void apply(const journal::Leave& record) {
        if (!is_in(Frame::call)) [[unlikely]]
            return leave_call_under_phases(record.time.ticks);
        pop(record.time.ticks);
    }
    void apply(const journal::WhilePaused&) { Sink::position().next_is_from_pause = true; }
    void apply(const journal::Gap& gap) {
        leave_all(0);
        Sink::take(gap);
    }

    void apply(const journal::Fork& record) {
        end_unused_fork(record.time.ticks);
        Sink::fork(record);
        Sink::position().forked_at = record.time.ticks;
    }

    void apply(const journal::TeamBegin& record) {
        Position& position = Sink::position();
        const bool is_master = position.forked_at != 0;
        if (!is_master) {
            leave_joined_team(record.time.ticks);
            leave_all(record.time.ticks);
        }
        Sink::begin_team(record);
        position.forked_at = 0;
        push(record.time.ticks,
             {record.site, is_master ? Frame::as_master : Frame::as_worker, std::max(record.size, 1U)});
        ++position.open_teams;
    }

    void apply(const journal::TeamArrive& record) {
        const std::optional<size_t> team = innermost(&Frame::is_team);
        if (!team) return;
        leave_down_to(*team + 1, record.time.ticks, Boundary::read);
        push(record.time.ticks, {closing_barrier(open().back()), Frame::call});
    }

    void apply(const journal::Join& record) {
        if (end_unused_fork(record.time.ticks)) return;
        // A master whose Fork was lost has been taken for a worker.
        const std::optional<size_t> team = innermost(&Frame::is_team);
        if (!team) return;
        if (open()[*team].kind == Frame::as_master) Sink::join(record.time.ticks, open()[*team]);
        leave_down_to(*team, record.time.ticks, Boundary::read);
    }

    // Timing the creation would take another reading of the clock for each task, so its frame has no length.
    void apply(const journal::TaskCreate& record) {
        push(record.time.ticks, {record.site, Frame::call}, Boundary::not_read);
        Sink::create_task(record);
        pop(record.time.ticks, Boundary::not_read);
    }

    void apply(const journal::TaskBegin& record) {
        Sink::begin_task(record);
        push(record.time.ticks, {record.site, Frame::task});
    }

    void apply(const journal::TaskEnd& record) {
        const std::optional<size_t> task =
            innermost([](const Frame& frame) { return frame.kind == Frame::task; });
        if (!task) return;
        if (open().size() > *task + 1) leave_down_to(*task + 1, record.time.ticks, Boundary::read);
        pop(record.time.ticks);
        Sink::end_task(record.time.ticks, record.completed);
    }

    void apply(const journal::LockRequest& record) {
        push(record.time.ticks, {record.site, Frame::requesting_lock});
    }
    void apply(const journal::LockAcquire& record) {
        if (is_in(Frame::requesting_lock)) open().back().kind = Frame::call;
        Sink::take(record);
    }

    void apply(const journal::IoBegin& record) { push(record.time.ticks, {record.site, Frame::file_call}); }
    void apply(const journal::IoEnd& record) {
        // A signal handler's call may have ended the frame.
        if (!is_in(Frame::file_call))
            push(record.time.ticks, {record.site, Frame::file_call}, Boundary::not_read);
        Sink::take(record);
        pop(record.time.ticks);
    }

    void apply(const journal::PhaseBegin& record) {
        push(record.time.ticks, {record.phase, record.resumes ? Frame::resumed_phase : Frame::phase});
    }

    void apply(const journal::PhaseEnd& record) {
        const std::optional<size_t> phase = innermost([&](const Frame& frame) {
            return frame.site == record.phase && frame.is_phase() && frame.kind != Frame::ended_phase;
        });
        if (!phase) return Sink::take(record);
        if (*phase + 1 == open().size()) return pop(record.time.ticks);
        open()[*phase].kind = Frame::ended_phase;
    }

    void apply(const journal::TeamInPhase& record) {
        leave_joined_team(record.time.ticks);
        leave_all(record.time.ticks);
        Sink::position().masters_phase = record.phase;
    }

    // Some constructs are not seen to end until the next one begins. Phases that began meanwhile go on.
    [[gnu::noinline]] void leave_call_under_phases(uint64_t time) {
        const std::optional<size_t> call = innermost(std::not_fn(&Frame::is_phase));
        if (!call || open()[*call].kind != Frame::call) return;
        const std::vector<Frame> phases(open().begin() + static_cast<ptrdiff_t>(*call) + 1, open().end());
        leave_down_to(*call, time, Boundary::read);
        for (const Frame& phase : phases) {
            if (phase.kind != Frame::ended_phase) push(time, {phase.site, Frame::resumed_phase});
        }
    }

    std::vector<Frame>& open() { return Sink::position().open; }
    bool is_in(Frame::Kind kind) { return !open().empty() && open().back().kind == kind; }

    std::optional<size_t> innermost(auto matches) {
        for (size_t depth = open().size(); depth-- > 0;) {
            if (std::invoke(matches, open()[depth])) return depth;
        }
        return std::nullopt;
    }

    [[gnu::always_inline]] void push(uint64_t time, Frame frame, Boundary boundary = Boundary::read) {
        Sink::enter(time, frame, boundary);
        append(open(), frame);
    }
    // In a function as large as a walk, GCC would not inline the vector's own code.
    [[gnu::flatten]] static void append(std::vector<Frame>& frames, Frame frame) {
        frames.emplace_back() = frame;
    }

    [[gnu::always_inline]] void pop(uint64_t time, Boundary boundary = Boundary::read) {
        Sink::leave(time, open().back(), boundary);
        open().pop_back();
    }

    [[gnu::noinline]] void leave_down_to(size_t depth, uint64_t time, Boundary boundary) {
        while (open().size() > depth) {
            const Frame frame = open().back();
            pop(time, boundary);
            if (frame.kind == Frame::task) Sink::end_task(time, false);
            if (!frame.is_team()) continue;
            --Sink::position().open_teams;
            Sink::end_team(time);
            if (frame.kind == Frame::as_master) Sink::end_fork(time);
            if (open().empty()) Sink::position().masters_phase = journal::no_phase;
        }
    }

    // One whose team never began.
    bool end_unused_fork(uint64_t time) {
        if (std::exchange(Sink::position().forked_at, 0) == 0) return false;
        Sink::end_fork(time);
        return true;
    }
};

}  // namespace rankscope::walk
