#pragma once

#include <tsl/robin_map.h>

#include <map>

#include "writers/journal/codec/hash.hpp"
#include "writers/journal/journal_reader.hpp"
#include "writers/walk/persistent_requests.hpp"

namespace rankscope::otf2 {

// What a request handle stood for.
struct Request {
    enum Kind : uint8_t {
        nothing,
        send,
        receive,
        partitioned_receive,
        collective,
        neighbourhood,
        window_access,
        file_access,
        unknown  // it was started, but not seen being made
    };
    Kind kind = nothing;
    bool began_in_pause = false;
    uint64_t id = 0;
    journal::Collective operation{};  // for a message, its communicator and its bytes as `sent`
    uint32_t object = 0;              // the communicator that it creates, or its window or file
    int32_t peer = 0;
    int32_t tag = 0;
    uint64_t number = 0;  // of a collective, the same on all ranks
};

// Follows the requests and matched messages of a process from their beginnings to their ends. An answer holds
// until the next record.
class RequestTracker {
public:
    const Request& track(const journal::SendPosted& record);
    const Request& track(const journal::ReceivePosted& record);
    const Request& track(const journal::CollectivePosted& record);
    const Request& track(const journal::NothingPosted& record);
    const Request& track(const journal::TransferPosted& record);
    const Request& track(const journal::RequestPrepared& record);
    const Request& track(const journal::RequestStarted& record);
    const Request& track(const journal::RequestEnded& record);
    const Request& track(const journal::RequestFreed& record);
    const Request& track(const journal::MessageMatched& record);
    const Request& track(const journal::MatchReceived& record);
    const Request& track(const journal::MatchPosted& record);

    template <typename Record>
    const Request& track(const Record& record, bool paused) {
        paused_ = paused;
        return track(record);
    }

    // The messages and collectives that have begun and not ended.
    std::vector<Request> open() const;

    // After a gap, collectives can no longer be numbered.
    void lose_count() { has_lost_count_ = true; }
    // And an open request would be taken for a later one with its handle.
    void forget() {
        lose_count();
        newest_by_handle_.clear();
        nodes_.clear();
        unused_nodes_.clear();
    }

private:
    const Request& begin(journal::Handle handle, const Request& request);
    Request take_match(journal::Handle message);
    uint64_t take_number(uint64_t& next) const;

    struct Collectives {
        uint64_t posted = 0;
        uint64_t prepared = 0;
    };
    tsl::robin_map<uint64_t, Collectives, HandleHash> collectives_;  // by communicator
    bool has_lost_count_ = false;

    std::vector<walk::PersistentRequests<Request>::Entry> persistent_list_;
    walk::PersistentRequests<Request> persistent_{persistent_list_};
    // Another thread may be given a message's handle before the call that freed it has returned.
    std::multimap<uint64_t, uint32_t> communicators_of_matches_;
    Request received_match_;
    bool paused_ = false;

    // Open MPI gives one handle to all operations that complete at once. They end in the order they began.
    tsl::robin_map<uint64_t, uint32_t, HandleHash> newest_by_handle_;
    struct Node {
        Request request;
        uint32_t next;  // in a ring, so the newest leads to the oldest
    };
    std::vector<Node> nodes_;
    std::vector<uint32_t> unused_nodes_;
    uint64_t next_id_ = 1;
};

template <typename Record>
concept ConcernsRequest = requires(RequestTracker tracker, Record record) {
    tracker.track(record);
};

}  // namespace rankscope::otf2
