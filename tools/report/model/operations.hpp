#pragma once

#include <bit>
#include <optional>

#include "tools/report/model/definitions.hpp"

// Each location's side of messages, collectives and locks, and the waits that come of matching them.
// A `row` is one of that location's.
namespace rankscope::report {

// The call in which an operation may block. Steps number a location's calls of that sort.
struct Call {
    Ticks begin = 0;
    Ticks end = 0;
    uint64_t step = 0;
    uint64_t row = 0;
};

// A Call whose row is this stands for all of the location's polls from its `begin` to its `end`.
inline constexpr uint32_t row_of_polls = none;

// A probe or a failed test, or the call that ends a run of them.
struct Poll {
    Ticks start;
    Ticks end;
    uint64_t row;
};

inline constexpr uint64_t cancelled_channel = UINT64_MAX;
// A neighbourhood collective is matched as a message to each neighbour, with its number for a tag.
constexpr uint64_t neighbours_channel(uint32_t communicator, uint64_t number) {
    return uint64_t{1} << 63 | uint64_t{communicator} << 32 | static_cast<uint32_t>(number);
}
constexpr bool is_of_neighbours(uint64_t channel) {
    return channel >> 63 != 0;
}
// Stands for the call that completes a send, if the send was cancelled.
inline constexpr Call cancellation{.step = UINT64_MAX};

struct Send {
    Ticks start;
    uint64_t channel;  // communicator and tag
    Call call;
    uint64_t bytes = 0;

    // Until a non-blocking send is completed, it waits for nothing, and `call` holds its place in the table.
    void leave_open(uint64_t position) { call = {.begin = position + 1}; }
    bool is_open() const { return call.begin > call.end; }
    uint64_t position() const { return call.begin - 1; }
    void complete(const Call& completing) {
        if (completing.step == cancellation.step) {
            channel = cancelled_channel;
        } else {
            call = completing;
        }
    }
};

// Completes a send that had already been written.
struct Completion {
    uint64_t position;
    Call call;
};

struct OpenRequest {
    uint64_t request;
    Ticks posted;
};

struct Receive {
    Ticks start;  // of the call that took the message, so that the threads of a rank can be merged
    Ticks posted;
    uint64_t channel;
    uint32_t sender;
    // Receives of this sender and channel that were posted earlier and completed later, delayed ones apart.
    uint32_t overtook : 30;
    // Posted too long ago, or by another thread, for the scan to count who overtook it. Matching does that,
    // from `delayed_receives`.
    uint32_t is_delayed : 1;
    uint32_t is_posted_elsewhere : 1;  // by another thread; `posted` then holds its request
    Call call;
};

enum class Pattern : uint16_t { all_to_all, one_to_all, all_to_one, prefix, team, file };

// One member's part in a collective operation or a team's barrier.
struct Arrival {
    Ticks start;
    Pattern pattern;
    uint16_t is_posted_elsewhere;  // by another thread; if it is numbered, `start` then holds its request
    uint32_t root;                 // a world rank
    uint64_t number;               // only rankscope's own archives number their collectives
    Call call;
};

inline constexpr uint64_t unknown_number = UINT64_MAX;

// A communicator's operations are matched in blocks, so that one communicator keeps many threads busy.
inline constexpr uint64_t operations_per_block = 1 << 15;

// Blocking and non-blocking collectives each have an order of their own. Numbered ones are filed by block.
constexpr uint64_t arrivals_key(uint32_t communicator, bool non_blocking, std::optional<uint64_t> number) {
    constexpr uint64_t blocks = 1'000'000'007;
    const uint64_t block = number ? *number / operations_per_block % blocks + 1 : 0;
    return uint64_t{communicator} << 32 | block << 1 | (non_blocking ? 1 : 0);
}
constexpr bool is_numbered(uint64_t key) {
    return static_cast<uint32_t>(key) > 1;
}
constexpr bool is_non_blocking(uint64_t key) {
    return key % 2 != 0;
}
constexpr bool is_in_order_of_posting(uint64_t key) {
    return static_cast<uint32_t>(key) == 1;
}

// A turn in an ordered loop is like a lock, and a taskwait acquires what the ends of its tasks release.
struct LockEvent {
    Ticks start;
    uint8_t releases;
    WaitKind kind;
    uint16_t unused;
    uint32_t lock;
    Call call;

    uint64_t key() const { return uint64_t{lock} << 8 | index_of(kind); }
};

// From MPI_Win_lock to MPI_Win_unlock.
struct LockEpoch {
    Ticks start;  // the end of the unlock, by which epochs are merged
    uint64_t is_exclusive;
    Call lock;
    Call unlock;
};

// A call could not go on until `culprit` had reached some point. One call may have several of these.
struct Wait {
    uint64_t step_and_kind;
    Ticks begin;
    Ticks until;
    uint32_t culprit;
    uint32_t row;

    static constexpr unsigned kind_bits = std::bit_width(wait_kinds);

    uint64_t step() const { return step_and_kind >> kind_bits; }
    WaitKind kind() const { return static_cast<WaitKind>(step_and_kind % (1U << kind_bits)); }
};

// What a wait ended with: the critical path crosses to `culprit` at `time`.
struct WaitEnd {
    Ticks time;
    uint64_t culprit;
};

struct WaitTotal {
    uint32_t row;
    uint32_t kind;
    uint64_t culprit;
    uint64_t count;
    Ticks ticks;
    TimeSpan longest{0, 0};
};

// Time in a call of which it is not known how much was waiting.
struct UnknownWait {
    uint64_t row;
    Ticks ticks;
};

// A wait in numbers of snapshots: it covers [begin, end), and its cause is sought in [since, end).
struct SnapshotWait {
    uint32_t since;
    uint32_t begin;
    uint32_t end;
    uint32_t culprit;
    uint32_t row;
    uint32_t kind;
};

}  // namespace rankscope::report
