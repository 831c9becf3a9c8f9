#include "writers/otf2/requests.hpp"

#include <functional>
#include <queue>

namespace rankscope::otf2 {

Request RequestTracker::begin(journal::Handle handle, Request request) {
    request.id = next_id_++;
    if (unused_nodes_.empty()) {
        unused_nodes_.push_back(static_cast<uint32_t>(nodes_.size()));
        nodes_.emplace_back();
    }
    const uint32_t node = unused_nodes_.back();
    unused_nodes_.pop_back();
    nodes_[node] = {request, node};
    const auto [newest, added] = newest_by_handle_.try_emplace(handle.value, node);
    if (!added) std::swap(nodes_[node].next, nodes_[std::exchange(newest.value(), node)].next);
    return request;
}

Request RequestTracker::track(const journal::SendPosted& record) {
    return begin(record.request, {Request::send,
                                  0,
                                  {0, record.message.communicator, 0, 0, 0},
                                  journal::no_communicator,
                                  static_cast<int32_t>(record.message.peer)});
}

Request RequestTracker::track(const journal::ReceivePosted& record) {
    return begin(
        record.request,
        {Request::receive, 0, {0, record.communicator, 0, 0, 0}, journal::no_communicator, record.source});
}

Request RequestTracker::track(const journal::CollectivePosted& record) {
    return begin(record.request,
                 {Request::collective, 0, record.collective, record.creates, journal::Awaited::everyone});
}

Request RequestTracker::track(const journal::NothingPosted& record) {
    return begin(record.request, {});
}

Request RequestTracker::track(const journal::RequestEnded& record) {
    const auto found = newest_by_handle_.find(record.request.value);
    if (found == newest_by_handle_.end()) return {};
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
            if (nodes_[node].request.kind != Request::nothing) requests.push_back(nodes_[node].request);
        } while (node != newest);
    }
    return requests;
}

namespace {

// Stops at each record of one location that concerns a request.
class RequestCursor {
public:
    RequestCursor(const journal::JournalReader& journal, uint32_t location, uint64_t end)
        : location(location), stream_(journal, location), end_(end) {}

    bool advance() {
        track = nullptr;
        while (!track && stream_.next(*this)) {
            if (stream_.time() > end_) return false;
        }
        return static_cast<bool>(track);
    }

    void operator()(const journal::Enter& record) { entered_ = record.time.ticks; }

    // Another thread may be given a handle again as soon as it is freed, which is well before the call
    // that freed it returns. So a request ends at the Enter of its call, and begins at the Leave.
    template <typename Record>
    void operator()(const Record& record) {
        if constexpr (ConcernsRequest<Record>) {
            time = std::is_same_v<Record, journal::RequestEnded> ? entered_ : record.time.ticks;
            track = [record](RequestTracker& tracker) { return tracker.track(record); };
        }
    }

    uint32_t location;
    uint64_t time = 0;
    std::function<Request(RequestTracker&)> track;

private:
    journal::StreamReader stream_;
    uint64_t end_;
    uint64_t entered_ = 0;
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
