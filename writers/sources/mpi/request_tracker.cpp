#include "writers/sources/mpi/request_tracker.hpp"

#include <otf2/OTF2_GeneralDefinitions.h>

namespace rankscope::otf2 {

namespace {

// Ranks make persistent collectives in the same order, but may start them in any. So each has a range of
// numbers for its own starts.
constexpr uint64_t numbers_per_persistent_collective = uint64_t{1} << 40;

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
    begun.began_in_pause = paused_;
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

uint64_t RequestTracker::take_number(uint64_t& next) const {
    return has_lost_count_ ? OTF2_UNDEFINED_UINT64 : next++;
}

const Request& RequestTracker::track(const journal::CollectivePosted& record) {
    return begin(record.request,
                 {.kind = Request::collective,
                  .operation = record.collective,
                  .object = record.creates,
                  .peer = journal::Awaited::everyone,
                  .number = take_number(collectives_[record.collective.communicator].posted)});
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
    const uint64_t range = record.action == journal::RequestPrepared::collective
                               ? ++collectives_[record.operation.communicator].prepared
                               : 0;
    return persistent_.prepare(record) = {.kind = static_cast<Request::Kind>(record.action),
                                          .operation = record.operation,
                                          .peer = record.peer,
                                          .tag = record.tag,
                                          .number = range * numbers_per_persistent_collective};
}

const Request& RequestTracker::track(const journal::RequestStarted& record) {
    Request* prepared = persistent_.start(record);
    if (prepared == nullptr) return unknown_request;
    Request request = *prepared;
    request.number = take_number(prepared->number);
    return begin(record.request, request);
}

const Request& RequestTracker::track(const journal::RequestFreed& record) {
    persistent_.free(record);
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

}  // namespace rankscope::otf2
