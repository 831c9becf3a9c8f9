#pragma once

#include "tools/report/scan/profiler.hpp"
#include "tools/report/scan/wait_writer.hpp"

namespace rankscope::report {

// Notes one location's part in each operation that involves another: messages, collectives, barriers and
// locks. A record is held until its call ends, as only then is it known how long the call took.
class Operations {
public:
    Operations(const Plan& plan, Tables& tables, uint32_t location);

    void send(Ticks start, uint32_t receiver, uint64_t channel, std::optional<uint64_t> request,
              uint64_t bytes = 0) {
        begun_sends_.emplace_back() = {start, channel, receiver, request.has_value(), request.value_or(0),
                                       bytes};
        pending_ = true;
    }
    void send_completed(uint64_t request);
    void posted(uint64_t request, Ticks time) { posts_[request] = time; }
    void collective_posted(uint64_t request, Ticks time) { collective_posts_[request] = time; }
    // These two take the beginning of the call that completes the operation, and its request if it has one.
    void receive(Ticks begin, uint32_t sender, uint64_t channel, std::optional<uint64_t> request) {
        const Post post = request ? take_post(posts_, *request, begin) : Post{begin};
        TakenMessage& taken = taken_.emplace_back();
        taken.posted = post.time;
        taken.is_posted_elsewhere = post.is_elsewhere;
        taken.channel = channel;
        taken.sender = sender;
        pending_ = true;
    }
    // `number` is what the record's attribute says, if it has one.
    void arrive(Ticks begin, uint32_t communicator, Pattern pattern, uint32_t root,
                std::optional<uint64_t> number = {}, std::optional<uint64_t> request = {});
    void cancelled(uint64_t request);
    // The call has an operation without a partner, such as a collective on MPI_COMM_SELF.
    void awaits_nobody(std::optional<uint64_t> request) {
        if (request) collective_posts_.erase(*request);
        pending_ = true;
    }
    // It has waited in `frame`, if that is a call to OpenMP, since `begin`.
    void acquire(WaitKind kind, uint32_t lock, Ticks begin, Ticks time, const Profiler::Frame* frame);
    void release(WaitKind kind, uint32_t lock, Ticks time) {
        locks_.add(rank_, {time, 1, kind, 0, lock, {}});
    }
    // `key` is the window and the target.
    void lock_window(uint64_t key, bool is_exclusive) { window_change_ = {key, true, is_exclusive}; }
    void unlock_window(uint64_t key) { window_change_ = {key, false, false}; }
    // A wait that needs no other location's records to be known.
    void wait(Ticks begin, Ticks until, uint32_t row, WaitKind kind, uint32_t culprit) {
        waits_.add(location_, {begin, until, steps_++, row}, kind, until, culprit);
    }

    // `begin` is that of the call's last part, if tasks ran inside it.
    void call_ended(Ticks begin, Ticks end, const Profiler::Frame& frame) {
        const bool is_listed = frame.activity == Activity::mpi || frame.activity == Activity::io;
        if (pending_) {
            commit(begin, end, frame.row);
        } else if (frame.role == Role::poll) {
            unlisted_polling_ += end - begin;
            if (polling_ == 0) first_poll_ = begin;
            polling_ += end - begin;
            return void(polls_.add(location_, {begin, end, frame.row}));
        } else if (frame.role == Role::blocking && has_partners_) {
            if (window_change_) note_window_change({begin, end, steps_, frame.row});
            waits_.add_unknown(location_, {begin, end, steps_++, frame.row});
        } else if (is_listed) {
            ++steps_;
        }
        last_row_ = frame.row;
        if (is_listed && is_master_) list_call(begin, end, frame.row);
    }
    // A parallel region is over. Programs without MPI have nothing else to mark their time steps.
    void joined(Ticks time) {
        ++steps_;
        if (is_master_) calls_.add(location_, {time, time, (steps_ - 1) << TimedCall::row_bits | last_row_});
    }
    void finish();

private:
    struct BegunSend {
        Ticks start;
        uint64_t channel;
        uint32_t receiver;
        bool has_request;
        uint64_t request;
        uint64_t bytes;
    };

    struct Post {
        Ticks time;
        bool is_elsewhere = false;  // if so, `time` is the request
    };

    struct TakenMessage {
        Ticks posted;
        uint64_t channel;
        uint32_t sender;
        bool is_posted_elsewhere;
    };

    struct WindowChange {
        uint64_t key;
        bool locks;
        bool is_exclusive;
    };

    struct JoinedOperation {
        uint64_t key;
        Arrival arrival;
    };

    // Failed polls are waiting for the call that follows them, so in a replay their time is part of it.
    void list_call(Ticks begin, Ticks end, uint32_t row) {
        calls_.add(location_, {begin - std::min(begin, std::exchange(unlisted_polling_, 0)), end,
                               (steps_ - 1) << TimedCall::row_bits | row});
    }
    void commit(Ticks begin, Ticks end, uint32_t row);
    Post take_post(KeyMap<Ticks>& posts, uint64_t request, Ticks otherwise) const;
    void complete_send(const TableWriter<Send>::Handle& handle, const Call& call);
    bool note_overtaking(const TakenMessage& message);
    void write_unordered_arrivals();
    void note_window_change(const Call& call);

    Tables& tables_;
    uint32_t location_;
    uint32_t rank_;
    bool has_partners_;
    bool has_other_threads_;
    bool is_master_;
    uint64_t steps_ = 0;
    uint32_t last_row_ = 0;
    Ticks unlisted_polling_ = 0;
    bool pending_ = false;
    bool completes_unknown_send_ = false;
    std::vector<BegunSend> begun_sends_;
    std::vector<TableWriter<Send>::Handle> completed_sends_;
    std::vector<TakenMessage> taken_;
    std::vector<JoinedOperation> joined_;
    // Since an operation was last completed.
    Ticks first_poll_ = 0;
    Ticks polling_ = 0;
    Ticks latest_post_ = 0;

    KeyMap<TableWriter<Send>::Handle> open_sends_;
    KeyMap<Ticks> posts_;
    KeyMap<Ticks> collective_posts_;
    KeyMap<uint64_t> next_numbers_;  // of blocking collectives, by communicator
    std::vector<JoinedOperation> unordered_arrivals_;
    std::optional<WindowChange> window_change_;  // in the current call
    KeyMap<LockEpoch> open_epochs_;
    TableWriter<Send> sends_;
    TableWriter<Completion> completions_;
    TableWriter<Receive> receives_;
    TableWriter<Receive> delayed_receives_;
    TableWriter<Arrival> arrivals_;
    TableWriter<Poll> polls_;
    TableWriter<LockEvent> locks_;
    TableWriter<LockEpoch> window_locks_;
    TableWriter<TimedCall> calls_;
    WaitWriter waits_;
};

}  // namespace rankscope::report
