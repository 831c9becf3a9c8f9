#include "tools/report/scan/operations.hpp"

namespace rankscope::report {
namespace {

// How far back a record can be corrected by a later one.
constexpr size_t look_back = 256;

// Requests that another thread completes are never seen again here.
constexpr size_t most_open_requests = 1 << 18;

}  // namespace

Operations::Operations(const Plan& plan, Tables& tables, uint32_t location)
    : location_(location),
      rank_(plan.definitions.locations[location].rank),
      sends_(tables.sends, location, plan.chunk_records, look_back),
      receives_(tables.receives, location, plan.chunk_records, look_back),
      arrivals_(tables.arrivals, location, plan.chunk_records, look_back),
      locks_(tables.locks, location, plan.chunk_records),
      waits_(tables, plan.chunk_records) {}

void Operations::send_completed(uint64_t request) {
    const auto found = open_sends_.find(request);
    if (found == open_sends_.end()) return;
    completed_sends_.push_back(found->second);
    open_sends_.erase(found);
    pending_ = true;
}

Ticks Operations::take_post(uint64_t request, Ticks otherwise) {
    const auto found = posts_.find(request);
    if (found == posts_.end()) return otherwise;
    const Ticks time = found->second;
    posts_.erase(found);
    return time;
}

void Operations::cancelled(uint64_t request) {
    posts_.erase(request);
    const auto found = open_sends_.find(request);
    if (found == open_sends_.end()) return;
    if (Send* send = sends_.find(found->second)) send->channel = cancelled_channel;
    open_sends_.erase(found);
}

void Operations::arrive(uint64_t key, Ticks start, Pattern pattern, uint32_t root) {
    joined_.emplace_back() = {key, start, pattern, root};
    pending_ = true;
}

void Operations::lock(Ticks time, uint32_t lock, bool releases, const Profiler::Frame* frame) {
    const bool may_block = !releases && frame != nullptr && frame->activity == Activity::openmp;
    locks_.add(rank_,
               {time, releases, lock, may_block ? Call{frame->begin, time, steps_++, frame->row} : Call{}});
}

void Operations::commit(Ticks begin, Ticks end, uint32_t row) {
    const uint64_t step = steps_++;
    // A program that probes or polls does its waiting there, and the call that takes the message is short.
    const bool polled = poll_.end - poll_.begin > end - begin;
    // Each record's Call is spelt out: a copy of one that was just made on the stack would stall.
    for (const BegunSend& send : begun_sends_) {
        // Until its completion is seen, a non-blocking send waits for nothing.
        sends_.add(pair_key(send.receiver, rank_),
                   {send.start, send.channel, {begin, send.has_request ? begin : end, step, row}});
        if (!send.has_request) continue;
        if (open_sends_.size() == most_open_requests) open_sends_.clear();
        open_sends_[send.request] = sends_.last_added();
    }
    for (const auto& ticket : completed_sends_) {
        Send* send = sends_.find(ticket);
        if (send == nullptr) continue;
        send->call = {begin, end, step, row};
        if (polled) send->call = poll_;
    }
    for (const TakenMessage& message : taken_) {
        if (message.posted < latest_post_) note_overtaking(message);
        latest_post_ = std::max(latest_post_, message.posted);
        Receive& receive = receives_.add(
            rank_, {begin, message.posted, message.channel, message.sender, 0, {begin, end, step, row}});
        if (polled) receive.call = poll_;
    }
    for (const JoinedOperation& joined : joined_) {
        Arrival& arrival =
            arrivals_.add(joined.key, {joined.start, joined.pattern, joined.root, {begin, end, step, row}});
        if (polled && joined.start < begin) arrival.call = poll_;
        order_last_arrival();
    }
    if (posts_.size() >= most_open_requests) posts_.clear();
    begun_sends_.clear();
    completed_sends_.clear();
    taken_.clear();
    joined_.clear();
    poll_ = {};
    pending_ = false;
}

// MPI matches receives in the order of their posting, but the trace has them in that of their completion.
void Operations::note_overtaking(const TakenMessage& receive) {
    std::vector<Receive>& lane = receives_.lane(rank_);

    const auto oldest = lane.rbegin() + static_cast<ptrdiff_t>(std::min(lane.size(), look_back));
    for (auto other = lane.rbegin(); other != oldest && other->start > receive.posted; ++other) {
        const bool same = other->channel == receive.channel && other->sender == receive.sender;
        if (same && other->posted > receive.posted) ++other->overtook;
    }
}

// Non-blocking collectives pair up in the order of their start, whichever completes first.
void Operations::order_last_arrival() {
    std::vector<Arrival>& lane = arrivals_.last_lane();
    for (size_t index = lane.size() - 1; index > 0 && lane[index - 1].start > lane[index].start; --index) {
        std::swap(lane[index - 1], lane[index]);
    }
}

void Operations::finish() {
    if (pending_) commit(0, 0, 0);
    sends_.flush();
    receives_.flush();
    arrivals_.flush();
    locks_.flush();
    waits_.flush();
}

}  // namespace rankscope::report
