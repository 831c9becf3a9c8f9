#pragma once

#include <array>

#include "tools/report/model/definitions.hpp"

// What the scan sums up for each location. A `row` is one of that location's.
namespace rankscope::report {

// Where no two boundaries are closer than this, their distance is the program's doing and not the tracer's.
inline constexpr double most_cost_per_boundary = 2e-6;

using totals::Amount;
using totals::call_at;
using totals::enter_point;
using totals::is_leave;
using totals::leave_point;
using totals::Point;  // the Enter or the Leave of a row's call
using totals::Volume;

// Totals of one location, for a call made at one site or for the computation between two boundaries.
struct RowTotals {
    uint32_t region = none;  // none for a stretch of computation
    uint32_t site = none;
    uint32_t inside = none;  // the row of the call that encloses a stretch
    uint32_t in_team = 0;
    Point from = none;
    Point to = none;
    uint64_t phase = none;  // the site of the innermost named phase; a phase lies in itself
    uint64_t calls = 0;
    Ticks inclusive = 0;
    Ticks exclusive = 0;
    uint64_t bytes = 0;
    // The parts of `calls` and `exclusive` in the rank's focus: from MPI_Init to MPI_Finalize.
    uint64_t calls_in_focus = 0;
    Ticks in_focus = 0;
};

struct VolumeName {
    const char* key;
    const char* label;
};
inline constexpr VolumeName volume_names[] = {
    {"collective", "collective calls"}, {"put", "one-sided puts"},   {"get", "one-sided gets"},
    {"atomic", "one-sided atomics"},    {"file_read", "file reads"}, {"file_write", "file writes"}};
inline constexpr size_t volumes = std::size(volume_names);
static_assert(volumes == static_cast<size_t>(totals::Volume::file_write) + 1);

// Class n holds the sizes that need n bits.
inline constexpr size_t size_classes = 65;

struct LocationTotals {
    uint64_t events = 0;
    Ticks first = 0;
    Ticks last = 0;
    Ticks init_end = 0;        // 0 if there was none
    Ticks finalize_begin = 0;  // 0 if there was none
    uint64_t from_totals = 0;
    std::array<Ticks, activities> time{};  // in the rank's focus
    uint64_t boundaries = 0;
    Ticks shortest_interval = UINT64_MAX;
    Ticks unmeasured = 0;  // in the rank's focus
    uint64_t sample_period_ns = 0;
    uint64_t lost_samples = 0;
    uint64_t has_stacks = 0;  // samples of format 1 have none
    uint64_t stray_leaves = 0;
    uint8_t lacks_phases = 0;  // some of its rows do not tell their named phase
    uint8_t is_worker = 0;
    uint16_t works_in_focus = 0;  // a worker that is in a team during the rank's focus
    uint32_t last_row = none;     // the call that was entered last
    std::array<Amount, volumes> volume{};
    std::array<Amount, size_classes> sizes{};

    Ticks end_of_work() const { return finalize_begin != 0 ? finalize_begin : last; }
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

// The location was in `row` at each snapshot from the previous record's `end` up to this one's.
struct SnapshotRow {
    uint64_t end;
    uint64_t row;
};

struct MatchTotals {
    uint64_t unmatched_sends = 0;
    uint64_t unmatched_receives = 0;
    uint64_t received_before_sent = 0;
};

}  // namespace rankscope::report
