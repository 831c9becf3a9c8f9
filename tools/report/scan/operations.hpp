#pragma once

#include "tools/report/scan/profiler.hpp"
#include "tools/report/scan/wait_writer.hpp"

namespace rankscope::report {

// Notes one location's part in each operation that involves another: messages, collectives, barriers and
// locks. A record is held until its call ends, as only then is it known how long the call took.
class Operations {
public:
    Operations(const Plan& plan, Tables& tables, uint32_t location);

    void send(Ticks start, uint32_t receiver, uint64_t channel, std::optional<uint64_t> request) {
        begun_sends_.emplace_back() = {start, channel, receiver, request.has_value(), request.value_or(0)};
        pending_ = true;
    }
    void send_completed(uint64_t request);
    void posted(uint64_t request, Ticks time) { posts_[request] = time; }
    // When `request` was posted, which is then forgotten.
    Ticks take_post(uint64_t request, Ticks otherwise);
    void receive(Ticks posted, uint32_t sender, uint64_t channel) {
        taken_.emplace_back() = {posted, channel, sender};
        pending_ = true;
    }
    void cancelled(uint64_t request);
    void arrive(uint64_t key, Ticks start, Pattern pattern, uint32_t root);
    void lock(Ticks time, uint32_t lock, bool releases, const Profiler::Frame* frame);
    // A wait that needs no other location's records to be known.
    void wait(Ticks begin, Ticks until, uint32_t row, WaitKind kind, uint32_t culprit) {
        waits_.add(location_, {begin, until, steps_++, row}, kind, until, culprit);
    }

    // `begin` is that of the call's last part, if tasks ran inside it.
    void call_ended(Ticks begin, Ticks end, const Profiler::Frame& frame) {
        if (pending_) {
            commit(begin, end, frame.row);
        } else if (frame.role == Role::poll && end - begin >= poll_.end - poll_.begin) {
            poll_ = {begin, end, steps_++, frame.row};
        }
    }
    void finish();

private:
    struct BegunSend {
        Ticks start;
        uint64_t channel;
        uint32_t receiver;
        bool has_request;
        uint64_t request;
    };

    struct TakenMessage {
        Ticks posted;
        uint64_t channel;
        uint32_t sender;
    };

    struct JoinedOperation {
        uint64_t key;
        Ticks start;
        Pattern pattern;
        uint32_t root;
    };

    void commit(Ticks begin, Ticks end, uint32_t row);
    void note_overtaking(const TakenMessage& message);
    void order_last_arrival();

    uint32_t location_;
    uint32_t rank_;
    uint64_t steps_ = 0;
    bool pending_ = false;
    std::vector<BegunSend> begun_sends_;
    std::vector<Outbox<Send>::Ticket> completed_sends_;
    std::vector<TakenMessage> taken_;
    std::vector<JoinedOperation> joined_;
    Call poll_;  // the longest probe or failed test since the last operation
    Ticks latest_post_ = 0;

    KeyMap<Outbox<Send>::Ticket> open_sends_;
    KeyMap<Ticks> posts_;
    Outbox<Send> sends_;
    Outbox<Receive> receives_;
    Outbox<Arrival> arrivals_;
    Outbox<LockEvent> locks_;
    WaitWriter waits_;
};

}  // namespace rankscope::report
