#pragma once

#include <array>
#include <optional>

#include "tools/report/archive/definitions.hpp"
#include "tools/report/exchange/table.hpp"
#include "tools/report/scan/instants.hpp"

// What the stages of the analysis hand to each other. A `row` is always a row of the same location.
namespace rankscope::report {

using totals::Amount;
using totals::call_at;
using totals::enter_point;
using totals::is_leave;
using totals::leave_point;
using totals::Point;  // here a boundary of the call in a row
using totals::Volume;

// Totals of one location, for a call made at one site or for the computation between two boundaries.
struct RowTotals {
    uint32_t region = none;  // none for a stretch of computation
    uint32_t site = none;
    uint32_t inside = none;  // the row of the call that encloses a stretch
    uint32_t in_team = 0;
    Point from = none;
    Point to = none;
    uint64_t calls = 0;
    Ticks inclusive = 0;
    Ticks exclusive = 0;
    uint64_t bytes = 0;
    // The parts of `calls` and `exclusive` in the rank's phase: from MPI_Init to MPI_Finalize.
    uint64_t calls_in_phase = 0;
    Ticks in_phase = 0;
};

inline constexpr size_t volumes = 6;
inline constexpr const char* volume_names[volumes] = {"collective", "put",       "get",
                                                      "atomic",     "file_read", "file_write"};

// Class n holds the sizes that need n bits.
inline constexpr size_t size_classes = 65;

struct LocationTotals {
    uint64_t events = 0;
    Ticks first = 0;
    Ticks last = 0;
    Ticks init_end = 0;        // 0 if there was none
    Ticks finalize_begin = 0;  // 0 if there was none
    uint64_t from_totals = 0;
    std::array<Ticks, activities> time{};  // in the rank's phase
    uint64_t boundaries = 0;
    Ticks shortest_interval = UINT64_MAX;
    Ticks unmeasured = 0;  // in the rank's phase
    uint64_t sample_period_ns = 0;
    uint64_t lost_samples = 0;
    uint64_t stray_leaves = 0;
    uint16_t is_worker = 0;
    uint16_t works_in_phase = 0;  // a worker that is in a team during the rank's phase
    uint32_t last_row = none;     // the call that was entered last
    std::array<Amount, volumes> volume{};
    std::array<Amount, size_classes> sizes{};

    Ticks end_of_work() const { return finalize_begin != 0 ? finalize_begin : last; }
};

struct SampleCount {
    uint32_t row;
    uint32_t site;  // none for code of a runtime
    uint64_t count;
};

struct Traffic {
    uint64_t receiver;
    Amount amount;
};

// A time during which a location did the tracer's work.
struct Flush {
    Ticks start;
    Ticks stop;
};

// The location was in `row` at all instants before `end`, since the previous record's.
struct Run {
    uint64_t end;
    uint64_t row;
};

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
// Stands for the call that completes a send, if the send was cancelled.
inline constexpr Call cancellation{.step = UINT64_MAX};

struct Send {
    Ticks start;
    uint64_t channel;  // communicator and tag
    Call call;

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
    // Receives of this sender and channel that were posted earlier and completed later, but no stragglers.
    uint32_t overtook : 30;
    uint32_t straggles : 1;            // it is in the table of stragglers too
    uint32_t is_posted_elsewhere : 1;  // by another thread; `posted` then holds its request
    Call call;
};

enum class Pattern : uint16_t { all_to_all, one_to_all, all_to_one, prefix, team };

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
    return pair_key(communicator, block << 1 | (non_blocking ? 1 : 0));
}
constexpr bool is_numbered(uint64_t key) {
    return static_cast<uint32_t>(key) > 1;
}
constexpr bool is_in_order_of_posting(uint64_t key) {
    return static_cast<uint32_t>(key) == 1;
}

struct LockEvent {
    Ticks start;
    uint32_t releases;
    uint32_t lock;
    Call call;
};

enum class WaitKind : uint8_t {
    late_sender,
    late_receiver,
    collective,
    finalize,
    omp_barrier,
    omp_lock,
    idle,
    unknown  // the partner is not in the trace; no wait state, and not counted below
};
inline constexpr size_t wait_kinds = 7;
inline constexpr const char* wait_names[wait_kinds] = {
    "late_sender", "late_receiver", "collective", "finalize", "omp_barrier", "omp_lock", "idle_threads"};

// A call could not go on until `culprit` had reached some point. One call may have several of these.
struct Wait {
    uint64_t step_and_kind;
    Ticks begin;
    Ticks until;
    uint32_t culprit;
    uint32_t row;

    uint64_t step() const { return step_and_kind >> 3; }
    WaitKind kind() const { return static_cast<WaitKind>(step_and_kind & 7); }
};

// What a wait ended with: the critical path crosses to `culprit` at `time`.
struct Hop {
    Ticks time;
    uint64_t culprit;
};

struct WaitTotal {
    uint32_t row;
    uint32_t kind;
    uint64_t culprit;
    uint64_t count;
    Ticks ticks;
};

// Time in a call of which it is not known how much was waiting.
struct UnknownWait {
    uint64_t row;
    Ticks ticks;
};

// A wait in terms of instants: it covers [begin, end), and its cause is sought in [since, end).
struct SampledWait {
    uint32_t since;
    uint32_t begin;
    uint32_t end;
    uint32_t culprit;
    uint32_t row;
    uint32_t kind;
};

struct MatchTotals {
    uint64_t unmatched_sends = 0;
    uint64_t unmatched_receives = 0;
    uint64_t received_before_sent = 0;
};

// For the timeline: a location was in a row, or in a kind of wait.
struct Interval {
    Ticks begin;
    Ticks end;
    uint64_t what;
};

// Above 0 if a lane is sampled: the time that each of its short intervals stands for.
struct Slice {
    Ticks length;
};

struct Reading {
    Ticks time;
    uint64_t column;
    double total;
};

struct Message {
    Ticks sent;
    Ticks received;
    uint32_t sender;  // a location
    uint32_t receiver;
};

// Each is keyed by location unless noted.
struct Tables {
    Store& store;
    Table<LocationTotals> locations{store};
    Table<RowTotals> rows{store};
    Table<double> counters{store};  // for each row, all columns; NaN where the location never read one
    Table<Traffic> traffic{store};  // by sending rank
    Table<SampleCount> samples{store};
    Table<Stretch> phases{store};  // by rank: from MPI_Init's return to the call of MPI_Finalize
    Table<Flush> flushes{store};
    Table<Run> runs{store};
    Table<Send> sends{store};                 // by receiving and sending rank
    Table<Completion> completions{store};     // likewise
    Table<Receive> receives{store};           // by rank
    Table<Receive> stragglers{store};         // by rank
    Table<OpenRequest> open_requests{store};  // by rank
    Table<Arrival> arrivals{store};           // by `arrivals_key`
    Table<Poll> polls{store};
    Table<LockEvent> locks{store};      // by rank
    Table<Wait> waits{store};           // by location and block of steps
    Table<MatchTotals> matches{store};  // by rank
    Table<Hop> hops{store};
    Table<WaitTotal> wait_totals{store};
    Table<UnknownWait> unknown_waits{store};
    Table<SampledWait> sampled_waits{store};
    Table<Interval> intervals{store};
    Table<Interval> wait_intervals{store};
    Table<Slice> slices{store};
    Table<Slice> wait_slices{store};
    Table<Reading> readings{store};
    Table<Message> messages{store};  // by receiving rank
};

}  // namespace rankscope::report
