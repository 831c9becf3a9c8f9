#include <tsl/robin_set.h>

#include <deque>

#include "tools/report/match/dependency_writer.hpp"
#include "tools/report/match/match.hpp"
#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {
namespace {

// A send that is stamped after its receive can still be the one, as clocks differ. This many are tried.
constexpr size_t most_sends_from_the_future = 1024;
constexpr size_t most_sends_in_flight = 1 << 19;

struct SendFrom {
    Send send;
    uint32_t location;
};

// A queue that costs little while it is short, as a program may use a new tag for every message.
template <typename Item>
class Queue {
public:
    size_t size() const { return items_.size() - front_; }
    std::span<const Item> items() const { return std::span(items_).subspan(front_); }
    void push(const Item& item) { items_.push_back(item); }

    Item remove(size_t index) {
        const auto first = items_.begin() + static_cast<ptrdiff_t>(front_);
        const auto place = first + static_cast<ptrdiff_t>(index);
        const Item removed = *place;
        if (2 * index >= size()) {
            items_.erase(place);
            return removed;
        }
        std::copy_backward(first, place, place + 1);
        if (++front_ > size())
            items_.erase(items_.begin(), items_.begin() + static_cast<ptrdiff_t>(std::exchange(front_, 0)));
        return removed;
    }

private:
    std::vector<Item> items_;
    size_t front_ = 0;
};

// The messages from one rank to another. Within a channel, the nth send goes with the nth receive.
class RankPair {
public:
    RankPair(const Tables& tables, std::span<const Chunk> chunks, size_t& in_flight, WaitWriter& waits)
        : sends_(tables.sends, chunks), in_flight_(in_flight), waits_(waits) {
        for (const Chunk& chunk : tables.completions.chunks(chunks[0].key)) {
            tables.completions.for_each({&chunk, 1}, [&](const Completion& completion) {
                completions_[{chunk.origin, completion.position}] = completion.call;
            });
        }
    }

    bool take(const Receive& receive, SendFrom& match) {
        const Send* next = sends_.get();
        if (passed_.empty() && receive.overtook == 0 && next != nullptr && next->channel == receive.channel &&
            !next->is_open() && given_up_.empty()) {
            match = {*next, sends_.location()};
            sends_.advance();
            return true;
        }
        return search(receive, match);
    }

    // Returns the number of sends that have no receive.
    uint64_t finish() {
        for (const auto& [channel, queue] : passed_) {
            for (const SendFrom& send : queue.items()) leave_unmatched(send);
        }
        for (; sends_.get() != nullptr; sends_.advance()) {
            if (const SendFrom send = next_send(); send.send.channel != cancelled_channel)
                leave_unmatched(send);
        }
        return unmatched_;
    }

private:
    SendFrom next_send() const {
        SendFrom next{*sends_.get(), sends_.location()};
        if (!next.send.is_open()) return next;
        const auto completion = completions_.find({next.location, next.send.position()});
        if (completion != completions_.end()) next.send.complete(completion->second);
        return next;
    }

    void leave_unmatched(const SendFrom& send) {
        unmatched_ += is_of_neighbours(send.send.channel) ? 0 : 1;
        waits_.add_unknown(send.location, send.send.call);
    }

    bool search(const Receive& receive, SendFrom& match) {
        auto queue = passed_.find(receive.channel);
        size_t found = queue == passed_.end() ? 0 : queue->second.size();
        for (size_t future = 0; found <= receive.overtook; sends_.advance()) {
            if (sends_.get() == nullptr || given_up_.contains(receive.channel)) return false;
            match = next_send();
            const Send& send = match.send;
            if (send.channel == receive.channel && receive.overtook == 0) {
                sends_.advance();
                return true;
            }
            if (send.start > std::max(receive.start, receive.call.end) &&
                (++future > most_sends_from_the_future || in_flight_ > most_sends_in_flight / 2)) {
                return false;
            }
            if (send.channel == cancelled_channel) continue;
            if (in_flight_ == most_sends_in_flight || given_up_.contains(send.channel)) {
                if (!is_of_neighbours(send.channel)) given_up_.insert(send.channel);
                leave_unmatched(match);
                continue;
            }
            passed_[send.channel].push(match);
            ++in_flight_;
            found += send.channel == receive.channel ? 1 : 0;
        }
        queue = passed_.find(receive.channel);
        match = queue.value().remove(receive.overtook);
        --in_flight_;
        if (queue->second.size() == 0) passed_.erase(queue);
        return true;
    }

    Cursor<Send> sends_;
    KeyMap<Call, std::array<uint64_t, 2>> completions_;  // by location and position
    KeyMap<Queue<SendFrom>> passed_;
    // Channels of which a send did not fit. Their later ones would pair wrongly. A neighbourhood collective's
    // has none.
    tsl::robin_set<uint64_t, KeyHash> given_up_;
    size_t& in_flight_;
    WaitWriter& waits_;
    uint64_t unmatched_ = 0;
};

// The scan counts which receives overtook which, but only among the latest few of one thread. This does it
// for the rest: those of a rank that stayed open for longer, or were completed by another thread.
class DelayedReceives {
public:
    DelayedReceives(const Tables& tables, uint32_t rank) {
        if (tables.delayed_receives.chunks(rank).empty()) return;
        open_requests_ = open_requests(tables, rank);
        tables.delayed_receives.for_each(rank, [&](const Receive& receive) {
            unposted_.push_back({posting_of(receive), {receive.sender, receive.channel}});
        });
        std::ranges::sort(unposted_, std::greater());
    }

    bool are_left() const { return !unposted_.empty() || !open_.empty(); }

    // To be given all receives in the order of their completion.
    Receive correct(Receive receive) {
        receive.posted = posting_of(receive);
        for (; !unposted_.empty() && unposted_.back().first <= receive.posted; unposted_.pop_back())
            open_[unposted_.back().second].push(unposted_.back().first);
        const auto queue = open_.find({receive.sender, receive.channel});
        if (queue == open_.end()) return receive;
        const std::span<const Ticks> posts = queue->second.items();
        const size_t earlier = std::ranges::lower_bound(posts, receive.posted) - posts.begin();
        receive.overtook += earlier;
        if (receive.is_delayed != 0) queue.value().remove(earlier);
        if (queue->second.size() == 0) open_.erase(queue);
        return receive;
    }

private:
    using Source = std::array<uint64_t, 2>;  // the sender and the channel

    Ticks posting_of(const Receive& receive) const {
        if (receive.is_posted_elsewhere == 0) return receive.posted;
        const auto found = open_requests_.find(receive.posted);
        return found != open_requests_.end() ? found->second : receive.start;
    }

    KeyMap<Ticks> open_requests_;
    std::vector<std::pair<Ticks, Source>> unposted_;  // the earliest last
    KeyMap<Queue<Ticks>, Source> open_;               // when each was posted
};

}  // namespace

void match_messages(const Plan& plan, Tables& tables, uint32_t receiver) {
    std::deque<RankPair> pairs;
    std::vector<RankPair*> by_sender(plan.definitions.ranks, nullptr);
    size_t in_flight = 0;
    WaitWriter waits(tables, plan.chunk_records);
    DependencyWriter dependencies(plan, tables);
    for (auto rest = tables.sends.chunks(pair_key(receiver, 0), pair_key(receiver, none)); !rest.empty();) {
        const auto chunks = take_group(rest, [](const Chunk& chunk) { return chunk.key; });
        by_sender[static_cast<uint32_t>(chunks[0].key)] =
            &pairs.emplace_back(tables, chunks, in_flight, waits);
    }

    MatchTotals totals;
    DelayedReceives delayed_receives(tables, receiver);
    Receive corrected{};
    SeriesWriter<Message> shown(tables.messages, receiver, plan.chunk_records);
    SendFrom match{};
    for (Cursor<Receive> cursor(tables.receives, tables.receives.chunks(receiver)); cursor.get() != nullptr;
         cursor.advance()) {
        const Receive& receive =
            delayed_receives.are_left() ? corrected = delayed_receives.correct(*cursor.get()) : *cursor.get();
        RankPair* pair = receive.sender == none ? nullptr : by_sender[receive.sender];
        if (pair == nullptr || !pair->take(receive, match)) {
            totals.unmatched_receives += is_of_neighbours(receive.channel) ? 0 : 1;
            waits.add_unknown(cursor.location(), receive.call);
            continue;
        }
        const Send& send = match.send;
        const Ticks received = std::max(receive.start, receive.call.end);
        const bool is_message = !is_of_neighbours(receive.channel);
        // A collective need not wait for a neighbour that has no data for it.
        if (is_message || send.start <= received) {
            if (send.start > received && receive.call.begin == receive.start) ++totals.received_before_sent;
            waits.add(cursor.location(), receive.call,
                      is_message ? WaitKind::late_sender : WaitKind::collective, send.start, match.location);
            dependencies.add(cursor.location(), receive.call, Dependency::sender, send.start, match.location);
        }
        // A send that ended before its receive was posted was buffered, and waited for nobody.
        if (receive.posted < send.call.end) {
            waits.add(match.location, send.call, is_message ? WaitKind::late_receiver : WaitKind::collective,
                      receive.posted, cursor.location());
            // If the receive came first, nothing tells whether the send would have blocked.
            if (receive.posted > send.start)
                dependencies.add(match.location, send.call, Dependency::receiver, receive.posted,
                                 cursor.location());
        }
        if (plan.detail != Detail::summary && is_message && plan.chosen.holds(send.start) &&
            plan.chosen.holds(received)) {
            shown.add({send.start, received, match.location, cursor.location(),
                       static_cast<uint32_t>(send.channel), send.bytes});
        }
    }
    for (RankPair& pair : pairs) totals.unmatched_sends += pair.finish();
    waits.flush();
    dependencies.flush();
    shown.finish();
    tables.matches.put(receiver, {&totals, 1});
}

}  // namespace rankscope::report
