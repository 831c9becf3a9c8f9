#include "writers/otf2/events/requests.hpp"

#include <functional>
#include <queue>

namespace rankscope::otf2 {
namespace {

constexpr Request no_request;
constexpr Request unknown_request{.kind = Request::unknown};

}  // namespace

// Inlined, so that the request stays in registers: copying one that was just filled in stalls the CPU.
[[gnu::always_inline]] inline const Request& RequestTracker::begin(journal::Handle handle,
                                                                   const Request& request) {
    if (unused_nodes_.empty()) {
        unused_nodes_.push_back(static_cast<uint32_t>(nodes_.size()));
        nodes_.emplace_back();
    }
    const uint32_t node = unused_nodes_.back();
    unused_nodes_.pop_back();
    nodes_[node].next = node;
    Request& begun = nodes_[node].request = request;
    begun.id = next_id_++;
    begun.unseen = unseen_;
    const auto [newest, added] = newest_by_handle_.try_emplace(handle.value, node);
    if (!added) std::swap(nodes_[node].next, nodes_[std::exchange(newest.value(), node)].next);
    return begun;
}

const Request& RequestTracker::track(const journal::SendPosted& record) {
    const auto& [communicator, peer, tag, bytes] = record.message;
    return begin(record.request, {.kind = Request::send,
                                  .operation = {0, communicator, 0, bytes, 0},
                                  .peer = static_cast<int32_t>(peer),
                                  .tag = static_cast<int32_t>(tag)});
}

const Request& RequestTracker::track(const journal::ReceivePosted& record) {
    return begin(record.request, {.kind = Request::receive,
                                  .operation = {0, record.communicator, 0, 0, 0},
                                  .peer = record.source,
                                  .tag = record.tag});
}

const Request& RequestTracker::track(const journal::CollectivePosted& record) {
    return begin(record.request, {.kind = Request::collective,
                                  .operation = record.collective,
                                  .object = record.creates,
                                  .peer = journal::Awaited::everyone});
}

const Request& RequestTracker::track(const journal::NothingPosted& record) {
    return begin(record.request, {});
}

const Request& RequestTracker::track(const journal::TransferPosted& record) {
    return begin(record.request, {.kind = record.is_on_file ? Request::file_access : Request::window_access,
                                  .object = record.resource});
}

const Request& RequestTracker::track(const journal::RequestPrepared& record) {
    static_assert(int{journal::RequestPrepared::neighbourhood} == int{Request::neighbourhood});
    if (record.action > journal::RequestPrepared::neighbourhood) return no_request;
    return persistent_[record.request.value] = {.kind = static_cast<Request::Kind>(record.action),
                                                .operation = record.operation,
                                                .peer = record.peer,
                                                .tag = record.tag};
}

const Request& RequestTracker::track(const journal::RequestStarted& record) {
    const auto found = persistent_.find(record.before.value);
    if (found == persistent_.end()) return unknown_request;
    const Request request = found->second;
    if (record.request.value != record.before.value) {
        persistent_.erase(found);
        persistent_[record.request.value] = request;
    }
    return begin(record.request, request);
}

const Request& RequestTracker::track(const journal::RequestFreed& record) {
    persistent_.erase(record.request.value);
    return no_request;
}

const Request& RequestTracker::track(const journal::MessageMatched& record) {
    communicators_of_matches_.emplace(record.message.value, record.communicator);
    return no_request;
}

Request RequestTracker::take_match(journal::Handle message) {
    Request request{.kind = Request::receive, .peer = journal::Awaited::anyone, .tag = -1};
    if (const auto found = communicators_of_matches_.lower_bound(message.value);
        found != communicators_of_matches_.end() && found->first == message.value) {
        request.operation.communicator = found->second;
        communicators_of_matches_.erase(found);
    }
    return request;
}

const Request& RequestTracker::track(const journal::MatchReceived& record) {
    return received_match_ = take_match(record.message);
}

const Request& RequestTracker::track(const journal::MatchPosted& record) {
    return begin(record.request, take_match(record.message));
}

const Request& RequestTracker::track(const journal::RequestEnded& record) {
    const auto found = newest_by_handle_.find(record.request.value);
    if (found == newest_by_handle_.end()) return no_request;
    const uint32_t newest = found->second;
    const uint32_t oldest = nodes_[newest].next;
    nodes_[newest].next = nodes_[oldest].next;
    if (oldest == newest) newest_by_handle_.erase(found);
    unused_nodes_.push_back(oldest);
    return nodes_[oldest].request;
}

std::vector<Request> RequestTracker::open() const {
    std::vector<Request> requests;
    for (const auto& [handle, newest] : newest_by_handle_) {
        uint32_t node = newest;
        do {
            node = nodes_[node].next;
            const Request& request = nodes_[node].request;
            if (request.operation.communicator != journal::no_communicator) requests.push_back(request);
        } while (node != newest);
    }
    for (const auto& [handle, communicator] : communicators_of_matches_) {
        requests.push_back({.kind = Request::receive,
                            .operation = {0, communicator, 0, 0, 0},
                            .peer = journal::Awaited::anyone});
    }
    return requests;
}

namespace {

template <typename Record>
constexpr bool frees_a_handle =
    std::is_same_v<Record, journal::RequestEnded> || std::is_same_v<Record, journal::RequestFreed> ||
    std::is_same_v<Record, journal::MatchReceived>;

// Stops at each record of one location that concerns a request.
class RequestCursor {
public:
    RequestCursor(const journal::JournalReader& journal, uint32_t location, uint64_t end)
        : location(location), stream_(journal, location), end_(end) {}

    bool advance() {
        track = nullptr;
        stream_.read_until(*this, [&] { return track || past_the_end_; });
        return track && !past_the_end_;
    }

    // Another thread may be given a handle again as soon as it is freed, which is well before the call
    // that freed it returns. So a request ends at the Enter of its call, and begins at the Leave.
    template <typename Record>
    void operator()(const Record& record) {
        constexpr bool is_unseen = std::is_same_v<Record, journal::Unseen>;
        if constexpr (journal::Timed<Record>) past_the_end_ = record.time.ticks > end_;
        if constexpr (is_unseen || std::is_same_v<Record, journal::Enter>) entered_ = record.time.ticks;
        if constexpr (ConcernsRequest<Record>) {
            time = frees_a_handle<Record> ? entered_ : record.time.ticks;
            track = [record, unseen = unseen_](RequestTracker& tracker) {
                return tracker.track(record, unseen);
            };
        }
        unseen_ = is_unseen;
    }

    uint32_t location;
    uint64_t time = 0;
    std::function<Request(RequestTracker&)> track;

private:
    journal::StreamReader stream_;
    uint64_t end_;
    uint64_t entered_ = 0;
    bool unseen_ = false;
    bool past_the_end_ = false;
};

}  // namespace

Requests::Requests(const journal::JournalReader& journal, uint64_t end,
                   const std::filesystem::path& scratch) {
    const size_t locations = journal.contents().locations.size();
    std::deque<RequestCursor> cursors;
    for (uint32_t location = 0; location < locations; ++location) {
        const journal::WindowHeader window = journal.window_header(location);
        if (window.uses_requests != 0 || window.magic == 0) cursors.emplace_back(journal, location, end);
    }
    if (cursors.size() < 2) return;

    for (size_t location = 0; location < locations; ++location) spools_.emplace_back(scratch);
    auto later = [](const RequestCursor* a, const RequestCursor* b) { return a->time > b->time; };
    std::priority_queue<RequestCursor*, std::vector<RequestCursor*>, decltype(later)> earliest_first;
    for (RequestCursor& cursor : cursors) {
        if (cursor.advance()) earliest_first.push(&cursor);
    }
    while (!earliest_first.empty()) {
        RequestCursor* cursor = earliest_first.top();
        earliest_first.pop();
        spools_[cursor->location].push(cursor->track(tracker_));
        if (cursor->advance()) earliest_first.push(cursor);
    }
}

void Requests::turn_to(uint32_t location) {
    if (!spools_.empty()) answers_.emplace(spools_[location]);
}

}  // namespace rankscope::otf2
