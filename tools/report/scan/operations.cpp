#include "tools/report/scan/operations.hpp"

namespace rankscope::report {
namespace {

// How far back a record is corrected in place. Corrections of older ones go to tables of their own.
constexpr size_t look_back = 256;

bool has_other_threads(const Definitions& definitions, uint32_t location) {
    const std::vector<Location>& all = definitions.locations;
    return all[location].thread != 0 || (location + 1 < all.size() && all[location + 1].thread != 0);
}

}  // namespace

Operations::Operations(const Plan& plan, Tables& tables, uint32_t location)
    : tables_(tables),
      location_(location),
      rank_(plan.definitions.locations[location].rank),
      has_partners_(plan.definitions.ranks > 1),
      has_other_threads_(has_other_threads(plan.definitions, location)),
      is_master_(plan.definitions.locations[location].thread == 0),
      sends_(tables.sends, location, plan.chunk_records, look_back),
      completions_(tables.completions, location, plan.chunk_records),
      receives_(tables.receives, location, plan.chunk_records, look_back),
      delayed_receives_(tables.delayed_receives, location, plan.chunk_records),
      arrivals_(tables.arrivals, location, plan.chunk_records),
      polls_(tables.polls, location, plan.chunk_records),
      locks_(tables.locks, location, plan.chunk_records),
      window_locks_(tables.window_locks, location, plan.chunk_records),
      calls_(tables.calls, location, plan.chunk_records),
      waits_(tables, plan.chunk_records) {}

void Operations::send_completed(uint64_t request) {
    pending_ = true;
    const auto found = open_sends_.find(request);
    if (found == open_sends_.end()) {
        completes_unknown_send_ = true;
        return;
    }
    completed_sends_.push_back(found->second);
    open_sends_.erase(found);
}

Operations::Post Operations::take_post(KeyMap<Ticks>& posts, uint64_t request, Ticks otherwise) const {
    const auto found = posts.find(request);
    if (found == posts.end()) return has_other_threads_ ? Post{request, true} : Post{otherwise};
    const Ticks time = found->second;
    posts.erase(found);
    return {time};
}

void Operations::cancelled(uint64_t request) {
    posts_.erase(request);
    const auto found = open_sends_.find(request);
    if (found == open_sends_.end()) return;
    complete_send(found->second, cancellation);
    open_sends_.erase(found);
}

[[gnu::always_inline]] inline void Operations::complete_send(const TableWriter<Send>::Handle& handle,
                                                             const Call& call) {
    if (Send* send = sends_.find(handle)) [[likely]]
        return send->complete(call);
    completions_.add(sends_.key_of(handle), {handle.position, call});
}

void Operations::arrive(Ticks begin, uint32_t communicator, Pattern pattern, uint32_t root,
                        std::optional<uint64_t> number, std::optional<uint64_t> request) {
    pending_ = true;
    Post post = request ? take_post(collective_posts_, *request, begin) : Post{begin};
    if (!request && number) {
        next_numbers_[communicator] = *number + (*number != unknown_number ? 1 : 0);
    } else if (!request) {
        if (const auto next = next_numbers_.find(communicator); next != next_numbers_.end())
            number = next->second != unknown_number ? next.value()++ : unknown_number;
    }
    // Without a number, it needs a time to take its place by.
    if (post.is_elsewhere && !number) post.time = begin;
    joined_.emplace_back() = {arrivals_key(communicator, request.has_value(), number),
                              {post.time, pattern, post.is_elsewhere, root, number.value_or(0), {}}};
}

void Operations::acquire(WaitKind kind, uint32_t lock, Ticks begin, Ticks time,
                         const Profiler::Frame* frame) {
    const bool may_block = frame != nullptr && frame->activity == Activity::openmp;
    locks_.add(rank_, {time, 0, kind, 0, lock, may_block ? Call{begin, time, steps_++, frame->row} : Call{}});
}

void Operations::note_window_change(const Call& call) {
    const WindowChange change = *std::exchange(window_change_, std::nullopt);
    if (change.locks) {
        open_epochs_[change.key] = {0, change.is_exclusive, call, {}};
    } else if (const auto open = open_epochs_.find(change.key); open != open_epochs_.end()) {
        window_locks_.add(change.key, {call.end, open->second.is_exclusive, open->second.lock, call});
        open_epochs_.erase(open);
    }
}

void Operations::commit(Ticks begin, Ticks end, uint32_t row) {
    const uint64_t step = steps_++;
    // A program that probes or polls does its waiting there too, before the call that takes the message.
    const bool completes =
        !taken_.empty() || !completed_sends_.empty() || !joined_.empty() || completes_unknown_send_;
    const bool polled = completes && polling_ > (end - begin) / 10;
    const Call polls{first_poll_, end, step, row_of_polls};
    if (polled) polls_.add(location_, {begin, end, row});
    if (completes) polling_ = 0;
    // Each Call is built in place: copying one that was just stored on the stack would stall the CPU.
    for (const BegunSend& send : begun_sends_) {
        Send& added = sends_.add(pair_key(send.receiver, rank_),
                                 {send.start, send.channel, {begin, end, step, row}, send.bytes});
        if (!send.has_request) continue;
        const TableWriter<Send>::Handle handle = open_sends_[send.request] = sends_.last_added();
        added.leave_open(handle.position);
    }
    for (const auto& handle : completed_sends_)
        complete_send(handle, polled ? polls : Call{begin, end, step, row});
    if (std::exchange(completes_unknown_send_, false))
        waits_.add_unknown(location_, polled ? polls : Call{begin, end, step, row});
    for (const TakenMessage& message : taken_) {
        const auto [posted, channel, sender, is_elsewhere] = message;
        const bool is_delayed = is_elsewhere || (posted < latest_post_ && !note_overtaking(message));
        if (!is_elsewhere) latest_post_ = std::max(latest_post_, posted);
        Receive& receive = receives_.add(
            rank_, {begin, posted, channel, sender, 0, is_delayed, is_elsewhere, {begin, end, step, row}});
        if (polled) receive.call = polls;
        if (is_delayed) delayed_receives_.add(rank_, receive);
    }
    for (const JoinedOperation& joined : joined_) {
        Arrival& arrival = is_in_order_of_posting(joined.key)
                               ? unordered_arrivals_.emplace_back(joined).arrival
                               : arrivals_.add(joined.key, joined.arrival);
        arrival.call = {begin, end, step, row};
        if (polled && (arrival.start < begin || arrival.is_posted_elsewhere != 0)) arrival.call = polls;
    }
    if (unordered_arrivals_.size() > look_back && collective_posts_.empty()) write_unordered_arrivals();
    begun_sends_.clear();
    completed_sends_.clear();
    taken_.clear();
    joined_.clear();
    pending_ = false;
}

// MPI matches receives in the order of their posting, but the trace has them in that of their completion.
// False if it does nothing, because the receive was posted too long ago.
bool Operations::note_overtaking(const TakenMessage& receive) {
    std::vector<Receive>& recent = receives_.buffer(rank_);
    const Ticks posted = receive.posted;
    if (recent.size() >= look_back && recent[recent.size() - look_back].start > posted) return false;
    for (auto other = recent.rbegin(); other != recent.rend() && other->start > posted; ++other) {
        const bool same = other->channel == receive.channel && other->sender == receive.sender;
        if (same && other->posted > posted && other->is_posted_elsewhere == 0) ++other->overtook;
    }
    return true;
}

// Non-blocking collectives pair up in the order of their start, whichever completes first.
void Operations::write_unordered_arrivals() {
    std::ranges::stable_sort(unordered_arrivals_, {},
                             [](const JoinedOperation& joined) { return joined.arrival.start; });
    for (const JoinedOperation& joined : unordered_arrivals_) arrivals_.add(joined.key, joined.arrival);
    unordered_arrivals_.clear();
}

void Operations::finish() {
    if (pending_) commit(0, 0, 0);
    write_unordered_arrivals();
    std::vector<OpenRequest> open;
    for (const KeyMap<Ticks>* posts : {&posts_, &collective_posts_}) {
        for (const auto& [request, time] : *posts) open.push_back({request, time});
    }
    tables_.open_requests.put(rank_, location_, open);
    completions_.flush();
    delayed_receives_.flush();
    sends_.flush();
    receives_.flush();
    arrivals_.flush();
    polls_.flush();
    locks_.flush();
    window_locks_.flush();
    calls_.flush();
    waits_.flush();
}

}  // namespace rankscope::report
