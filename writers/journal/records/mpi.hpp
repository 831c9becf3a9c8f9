#pragma once

// What MPI calls did. These records are written after the call has returned, and before its Leave.
// Requests are recorded by their raw handles, and matched when the journal is converted.

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

// Communicators are numbered from 1 in each process.
inline constexpr uint32_t no_communicator = 0;

struct Message {
    uint32_t communicator;
    uint32_t peer;
    uint32_t tag;
    uint64_t bytes;
    auto fields() { return std::tie(communicator, peer, tag, bytes); }
};

struct Collective {
    uint8_t operation;  // an OTF2_CollectiveOp
    uint32_t communicator;
    int32_t root;  // a rank, or an OTF2_CollectiveRoot
    uint64_t sent;
    uint64_t received;
    auto fields() { return std::tie(operation, communicator, root, sent, received); }
};

// It has no time of its own: its event gets that of the call's Enter.
struct Sent {
    static constexpr uint8_t kind = 16;
    Message message;
    auto fields() { return std::tie(message); }
};

struct Received {
    static constexpr uint8_t kind = 17;
    Time time;
    Message message;
    auto fields() { return std::tie(time, message); }
};

// A blocking collective, from the call's Enter until `time`.
struct CollectiveDone {
    static constexpr uint8_t kind = 18;
    Time time;
    Collective collective;
    auto fields() { return std::tie(time, collective); }
};

// A collective on `over` that created or destroyed up to two communicators.
struct CommunicatorsChanged {
    static constexpr uint8_t kind = 19;
    Time time;
    bool created;
    uint32_t over;
    uint32_t first;
    uint32_t
        second;  // MPI_COMM_SELF in MPI_Init and MPI_Finalize, and else none. Totals find the phase by it.
    auto fields() { return std::tie(time, created, over, first, second); }
};

struct SendPosted {
    static constexpr uint8_t kind = 20;
    Time time;
    Handle request;
    Message message;
    auto fields() { return std::tie(time, request, message); }
};

struct ReceivePosted {
    static constexpr uint8_t kind = 21;
    Time time;
    Handle request;
    uint32_t communicator;
    int32_t source;  // or Awaited::anyone
    int32_t tag;     // negative for any
    auto fields() { return std::tie(time, request, communicator, source, tag); }
};

struct CollectivePosted {
    static constexpr uint8_t kind = 22;
    Time time;
    Handle request;
    Collective collective;
    uint32_t creates;  // a communicator, or none
    auto fields() { return std::tie(time, request, collective, creates); }
};

// A request that moves no message. It may share its handle with requests that do.
struct NothingPosted {
    static constexpr uint8_t kind = 23;
    Time time;
    Handle request;
    auto fields() { return std::tie(time, request); }
};

enum class Outcome : uint8_t { completed, cancelled, failed, freed, truncated };

// The last three fields are the status, which means something for receives only.
struct RequestEnded {
    static constexpr uint8_t kind = 24;
    Time time;
    Handle request;
    Outcome outcome;
    uint32_t source;
    uint32_t tag;
    uint64_t bytes;
    auto fields() { return std::tie(time, request, outcome, source, tag, bytes); }
};

// The call may have moved a message that has no record.
struct MessageOmitted {
    static constexpr uint8_t kind = 25;
    auto fields() { return std::tie(); }
};

// Made by an `_init` call: what each start of a persistent request will do.
struct RequestPrepared {
    static constexpr uint8_t kind = 26;
    enum Action : uint8_t { nothing, send, receive, partitioned_receive, collective, neighbourhood };
    Time time;
    Handle request;
    Action action;
    Collective operation;  // for a message, its communicator and its bytes as `sent`
    int32_t peer;
    int32_t tag;
    auto fields() { return std::tie(time, request, action, operation, peer, tag); }
};

// Open MPI may give a request a new handle when it starts.
struct RequestStarted {
    static constexpr uint8_t kind = 27;
    Time time;
    Handle before;
    Handle request;
    auto fields() { return std::tie(time, before, request); }
};

struct RequestFreed {
    static constexpr uint8_t kind = 28;
    Time time;
    Handle request;
    auto fields() { return std::tie(time, request); }
};

// A matched probe found a message.
struct MessageMatched {
    static constexpr uint8_t kind = 29;
    Time time;
    Handle message;
    uint32_t communicator;
    auto fields() { return std::tie(time, message, communicator); }
};

struct MatchReceived {
    static constexpr uint8_t kind = 30;
    Time time;
    Handle message;
    uint32_t source;
    uint32_t tag;
    uint64_t bytes;
    auto fields() { return std::tie(time, message, source, tag, bytes); }
};

struct MatchPosted {
    static constexpr uint8_t kind = 31;
    Time time;
    Handle message;
    Handle request;
    auto fields() { return std::tie(time, message, request); }
};

struct NeighboursExchanged {
    static constexpr uint8_t kind = 32;
    uint64_t sent;
    uint64_t received;
    auto fields() { return std::tie(sent, received); }
};

// Follows the NeighboursExchanged of a blocking call. The two groups are 0 if they are empty.
struct NeighboursMet {
    static constexpr uint8_t kind = 47;
    uint32_t communicator;
    uint64_t number;  // among the blocking neighbourhood collectives on it
    uint32_t sources;
    uint32_t destinations;
    auto fields() { return std::tie(communicator, number, sources, destinations); }
};

// The next record comes from a call that has no Enter or Leave, because recording was off. It is there
// only so that the records of other calls can be matched.
struct WhilePaused {
    static constexpr uint8_t kind = 33;
    Time time;  // when the call began
    auto fields() { return std::tie(time); }
};

struct RecordingSwitched {
    static constexpr uint8_t kind = 34;
    Time time;
    bool on;
    auto fields() { return std::tie(time, on); }
};

// Failed polls from one site. A batch is a sequence of these and of FoldedCounter, and their fixed fields
// grow in place until any other record follows. The first poll that fails is an ordinary call.
struct FoldedPolls {
    static constexpr uint8_t kind = 35;
    Time time;  // when the first began
    uint32_t site;
    bool begins_batch;
    Fixed calls;
    Fixed ticks_inside;
    Fixed last_return;
    auto fields() { return std::tie(time, site, begins_batch, calls, ticks_inside, last_return); }
};

// What would have been the CounterChange records before and within the site's polls.
struct FoldedCounter {
    static constexpr uint8_t kind = 36;
    uint32_t site;
    uint32_t member;
    Fixed outside;
    Fixed inside;
    auto fields() { return std::tie(site, member, outside, inside); }
};

// The request of the transfer in the next record.
struct TransferPosted {
    static constexpr uint8_t kind = 37;
    Time time;
    Handle request;
    bool is_on_file;
    uint32_t resource;
    auto fields() { return std::tie(time, request, is_on_file, resource); }
};

// It has no time of its own: its event gets that of the call's Enter.
struct WindowAccessed {
    static constexpr uint8_t kind = 38;
    enum Access : uint8_t { put, get, accumulate, fetch_and_accumulate, compare_and_swap };
    uint32_t window;
    Access access;
    uint32_t target;
    uint64_t sent;
    uint64_t received;
    auto fields() { return std::tie(window, access, target, sent, received); }
};

struct WindowChanged {
    static constexpr uint8_t kind = 39;
    static constexpr uint32_t all_targets = UINT32_MAX;
    enum Change : uint8_t {
        create,
        free,
        fence,
        lock_exclusive,
        lock_shared,
        unlock,
        flush,
        flush_local,
        sync,
        post,
        start,
        complete,
        wait
    };
    Time time;
    uint32_t window;
    Change change;
    uint32_t target;  // for `post` and `start`, a group
    auto fields() { return std::tie(time, window, change, target); }
};

struct FileOpened {
    static constexpr uint8_t kind = 40;
    Time time;
    uint32_t file;
    uint8_t mode;       // an OTF2_IoAccessMode
    uint32_t creation;  // OTF2_IoCreationFlag
    uint32_t status;    // OTF2_IoStatusFlag
    auto fields() { return std::tie(time, file, mode, creation, status); }
};

struct FileDropped {
    static constexpr uint8_t kind = 41;
    Time time;
    uint32_t file;
    bool deleted;  // else closed
    auto fields() { return std::tie(time, file, deleted); }
};

struct FileSought {
    static constexpr uint8_t kind = 42;
    Time time;
    uint32_t file;
    int64_t offset;
    uint8_t whence;  // an OTF2_IoSeekOption
    uint64_t position;
    auto fields() { return std::tie(time, file, offset, whence, position); }
};

struct FileAccessBegun {
    static constexpr uint8_t kind = 43;
    static constexpr int64_t no_offset = -1;
    Time time;
    uint32_t file;
    uint8_t mode;    // an OTF2_IoOperationMode
    uint32_t flags;  // OTF2_IoOperationFlag
    int64_t offset;
    uint64_t bytes;
    auto fields() { return std::tie(time, file, mode, flags, offset, bytes); }
};

// Ends a blocking access, or the file's one split collective access.
struct FileAccessEnded {
    static constexpr uint8_t kind = 44;
    Time time;
    uint32_t file;
    bool was_split;
    uint64_t bytes;
    auto fields() { return std::tie(time, file, was_split, bytes); }
};

// How many blocking collectives the communicator or window has had before the one in the next record. It is
// left out where the one before is in this location's records too.
struct CollectiveNumber {
    static constexpr uint8_t kind = 45;
    uint64_t number;
    auto fields() { return std::tie(number); }
};

// Apart from MPI_Init and MPI_Finalize, sessions have started MPI or kept it going, or the last has ended it.
struct SessionsChanged {
    static constexpr uint8_t kind = 46;
    Time time;
    bool are_open;
    auto fields() { return std::tie(time, are_open); }
};

// These are kept even while recording is off, so that later messages and requests can be matched.
using MatchingRecords = Kinds<Sent, Received, SendPosted, ReceivePosted, CollectivePosted, NothingPosted,
                              RequestEnded, MessageOmitted, RequestPrepared, RequestStarted, RequestFreed,
                              MessageMatched, MatchReceived, MatchPosted>;
using CollectiveRecords = Kinds<CollectiveDone, CommunicatorsChanged, NeighboursExchanged, NeighboursMet>;
using OtherMpiRecords = Kinds<WhilePaused, RecordingSwitched, FoldedPolls, FoldedCounter, TransferPosted,
                              WindowAccessed, WindowChanged, FileOpened, FileDropped, FileSought,
                              FileAccessBegun, FileAccessEnded, CollectiveNumber, SessionsChanged>;
using MpiRecords = decltype(MatchingRecords() + CollectiveRecords() + OtherMpiRecords());

// If such a record is left out, the archive must say that its communication is incomplete.
template <typename Record>
inline constexpr bool is_communication = MatchingRecords::has<Record> || CollectiveRecords::has<Record>;

template <typename Record>
inline constexpr bool is_needed_for_matching =
    MatchingRecords::has<Record> || std::is_same_v<Record, TransferPosted>;

}  // namespace rankscope::journal
