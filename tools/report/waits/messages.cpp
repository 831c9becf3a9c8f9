#include <deque>

#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/waits/cursor.hpp"
#include "tools/report/waits/waits.hpp"

namespace rankscope::report {
namespace {

// A send that is stamped after its receive can still be the one, as clocks differ. This many are tried.
constexpr size_t most_sends_from_the_future = 1024;
constexpr size_t most_sends_in_flight = 1 << 19;

struct SendFrom {
    Send send;
    uint32_t location;
};

// The messages from one rank to another. Within a channel, the nth send goes with the nth receive.
class Pair {
public:
    Pair(const Tables& tables, std::span<const Chunk> chunks, size_t& in_flight)
        : sends_(tables.sends, chunks), in_flight_(in_flight) {}

    bool take(const Receive& receive, SendFrom& match) {
        const Send* next = sends_.get();
        if (passed_.empty() && receive.overtook == 0 && next != nullptr && next->channel == receive.channel) {
            match = {*next, sends_.location()};
            sends_.advance();
            return true;
        }
        return search(receive, match);
    }

    uint64_t count_left() {
        uint64_t left = dropped_;
        for (const auto& [channel, queue] : passed_) left += queue.size();
        for (; sends_.get() != nullptr; sends_.advance()) {
            left += sends_.get()->channel != cancelled_channel ? 1 : 0;
        }
        return left;
    }

private:
    // A queue that costs little while it is short, as a program may use a new tag for every message.
    struct Queue {
        std::vector<SendFrom> sends;
        size_t front = 0;

        size_t size() const { return sends.size() - front; }
        SendFrom remove(size_t index) {
            const auto first = sends.begin() + static_cast<ptrdiff_t>(front);
            const SendFrom removed = first[static_cast<ptrdiff_t>(index)];
            std::copy_backward(first, first + static_cast<ptrdiff_t>(index),
                               first + static_cast<ptrdiff_t>(index) + 1);
            if (++front > size())
                sends.erase(sends.begin(), sends.begin() + static_cast<ptrdiff_t>(std::exchange(front, 0)));
            return removed;
        }
    };

    bool search(const Receive& receive, SendFrom& match) {
        auto queue = passed_.find(receive.channel);
        size_t found = queue == passed_.end() ? 0 : queue->second.size();
        for (size_t future = 0; found <= receive.overtook; sends_.advance()) {
            const Send* send = sends_.get();
            if (send == nullptr) return false;
            if (send->channel == receive.channel && receive.overtook == 0) {
                match = {*send, sends_.location()};
                sends_.advance();
                return true;
            }
            if (send->start > std::max(receive.start, receive.call.end) &&
                (++future > most_sends_from_the_future || in_flight_ > most_sends_in_flight / 2)) {
                return false;
            }
            if (send->channel == cancelled_channel) continue;
            if (in_flight_ == most_sends_in_flight) {
                ++dropped_;
                continue;
            }
            passed_[send->channel].sends.push_back({*send, sends_.location()});
            ++in_flight_;
            found += send->channel == receive.channel ? 1 : 0;
        }
        queue = passed_.find(receive.channel);
        match = queue.value().remove(receive.overtook);
        --in_flight_;
        if (queue->second.size() == 0) passed_.erase(queue);
        return true;
    }

    Cursor<Send> sends_;
    KeyMap<Queue> passed_;
    size_t& in_flight_;
    uint64_t dropped_ = 0;
};

// Keeps the messages between the timeline's lanes: all while they fit, and then every second, fourth, ...
class MessageSample {
public:
    MessageSample(const Plan& plan, Tables& tables, uint32_t receiver)
        : plan_(plan), table_(tables.messages), receiver_(receiver) {}

    void add(const Message& message) {
        if (!plan_.in_timeline[message.sender] || !plan_.in_timeline[message.receiver] ||
            !plan_.chosen.holds(message.sent) || !plan_.chosen.holds(message.received) ||
            seen_++ % stride_ != 0) {
            return;
        }
        kept_.push_back(message);
        if (plan_.detail == Detail::all_messages && kept_.size() == plan_.chunk_records) flush();
        if (kept_.size() <= plan_.messages_per_rank) return;
        for (size_t index = 0; 2 * index < kept_.size(); ++index) kept_[index] = kept_[2 * index];
        kept_.resize((kept_.size() + 1) / 2);
        stride_ *= 2;
    }
    void flush() {
        table_.put(receiver_, receiver_, kept_);
        kept_.clear();
    }

private:
    const Plan& plan_;
    Table<Message>& table_;
    uint32_t receiver_;
    uint64_t seen_ = 0;
    uint64_t stride_ = 1;
    std::vector<Message> kept_;
};

}  // namespace

void match_messages(const Plan& plan, Tables& tables, uint32_t receiver) {
    std::deque<Pair> pairs;
    std::vector<Pair*> by_sender(plan.definitions.ranks, nullptr);
    size_t in_flight = 0;
    for (auto rest = tables.sends.chunks(pair_key(receiver, 0), pair_key(receiver, none)); !rest.empty();) {
        const auto chunks = take_group(rest, [](const Chunk& chunk) { return chunk.key; });
        by_sender[static_cast<uint32_t>(chunks[0].key)] = &pairs.emplace_back(tables, chunks, in_flight);
    }

    MatchTotals totals;
    WaitWriter waits(tables, plan.chunk_records);
    MessageSample shown(plan, tables, receiver);
    SendFrom match{};
    for (Cursor<Receive> cursor(tables.receives, tables.receives.chunks(receiver)); cursor.get() != nullptr;
         cursor.advance()) {
        const Receive& receive = *cursor.get();
        Pair* pair = receive.sender == none ? nullptr : by_sender[receive.sender];
        if (pair == nullptr || !pair->take(receive, match)) {
            ++totals.unmatched_receives;
            continue;
        }
        const Send& send = match.send;
        const Ticks received = std::max(receive.start, receive.call.end);
        if (send.start > received && receive.call.begin == receive.start) ++totals.received_before_sent;
        waits.add(cursor.location(), receive.call, WaitKind::late_sender, send.start, match.location);
        // A send that ended before its receive was posted was buffered, and waited for nobody.
        if (receive.posted < send.call.end) {
            waits.add(match.location, send.call, WaitKind::late_receiver, receive.posted, cursor.location());
        }
        if (plan.messages_per_rank > 0) shown.add({send.start, received, match.location, cursor.location()});
    }
    for (Pair& pair : pairs) totals.unmatched_sends += pair.count_left();
    waits.flush();
    shown.flush();
    tables.matches.put(receiver, receiver, {&totals, 1});
}

}  // namespace rankscope::report
