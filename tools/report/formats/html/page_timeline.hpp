#pragma once

#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/timeline/picture.hpp"

// The JSON from which the page draws its timeline. Times are ticks since the start of the trace.
namespace rankscope::report {

inline constexpr uint32_t most_lanes = 256;

// Its extent, its locations, the critical path, and the labels of colours, waits and counters.
Json describe_timeline(const TimelineIndex& index);
Json describe(const Picture& picture, const PictureRequest& request, const Definitions& definitions);

// The longest first.
std::vector<Occurrence> occurrences_of(const TimelineIndex& index, uint32_t row, uint32_t wait = none);
std::vector<Occurrence> occurrences_of(const TimelineIndex& index, const WaitState& state);
std::vector<Occurrence> occurrences_of(const TimelineIndex& index, const Finding& finding);
// Each as its location, begin, end, and the awaited location or -1.
Json describe(const std::vector<Occurrence>& occurrences, const Definitions& definitions);

// One of the whole trace, in at most about `bytes`.
Json overview(const TimelineIndex& index, size_t bytes, bool with_details);
// Those of the moments to which findings and tables lead, as far as they fit in `bytes`.
Json close_ups(const TimelineIndex& index, size_t bytes);

}  // namespace rankscope::report
