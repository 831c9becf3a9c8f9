#pragma once

#include <optional>

#include "tools/report/scan/snapshots.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

enum class Detail { summary, timeline, all_messages };

// In a run that was cut short, the rank that died while others lived on.
struct FirstDeath {
    uint32_t location;
    Ticks time;
    Ticks outlived_by;
};

// What one analysis covers, and how finely.
struct Plan {
    // `from` and `to` are seconds since the start of the trace.
    Plan(const Definitions& definitions, std::optional<double> from, std::optional<double> to, Detail detail);

    const Definitions& definitions;
    Detail detail;
    bool covers_all;
    TimeSpan chosen;                 // everything, unless the user chose
    TimeSpan span;                   // the part of it that the trace covers
    Ticks phase_limit = UINT64_MAX;  // no rank's phase goes on after it
    std::optional<FirstDeath> first_death;
    Snapshots snapshots;
    size_t chunk_records;
    // Other threads are cut to their rank's phase, which only its master's events tell.
    bool masters_first;

    std::vector<bool> in_timeline;  // by location
    size_t intervals_per_lane = 0;
    size_t readings_per_lane = 0;
    size_t messages_per_rank = 0;

    bool has_lane(uint32_t location) const { return in_timeline[location] && intervals_per_lane > 0; }
};

}  // namespace rankscope::report
