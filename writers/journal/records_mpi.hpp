#pragma once

// What MPI calls did. These records are written after the call has returned, and before its Leave.
// Requests are recorded by their raw handles, and matched when the journal is converted.

#include "writers/journal/codec.hpp"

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

// Counts from the call's Enter.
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
    uint32_t second;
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
    auto fields() { return std::tie(time, request, communicator, source); }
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

enum class Outcome : uint8_t { completed, cancelled, failed, freed };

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

using MpiRecords = Kinds<Sent, Received, CollectiveDone, CommunicatorsChanged, SendPosted, ReceivePosted,
                         CollectivePosted, NothingPosted, RequestEnded, MessageOmitted>;

}  // namespace rankscope::journal
