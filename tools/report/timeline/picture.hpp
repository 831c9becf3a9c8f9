#pragma once

#include <optional>

#include "tools/report/timeline/index.hpp"
#include "tools/report/timeline/stacks.hpp"

// A picture is what the page needs to draw some locations for some time. The single file holds a few, and the
// viewer makes them on demand. Their strings are PackedNumbers, and their times count from the trace's start.
namespace rankscope::report {

// Locations that share one line of the timeline.
struct LaneRange {
    uint32_t first;
    uint32_t count;
};

struct PictureRequest {
    TimeSpan time_range;
    std::vector<LaneRange> lanes;
    uint64_t columns;      // what is shorter than one of them is summed up
    uint64_t exact_spans;  // a location with no more than these in all is not summed up
    size_t most_messages;
    std::vector<uint32_t> counter_columns;
    uint64_t counter_points;
    std::vector<uint32_t> stacks_of;  // locations
    uint64_t stack_points;
};

struct Picture {
    struct Lane {
        LaneRange range;
        // The time at which the first begins, and then each piece's length, and either
        //   1 + activity + 16 if it waits + 32 if it has bytes, row, [waited, kind, culprit], [bytes], or
        //   0, spans, the row of the longest, a mask of colours, and each of those in 10,000ths of the piece.
        std::string pieces;
        // For each of the request's counters: a time, and then lengths, each with its increase as a float.
        std::vector<std::string> counters;
    };
    struct Stacks {
        uint32_t location;
        std::string pieces;  // a time, and then lengths, each with 1 + its innermost frame, or 0
    };

    std::vector<Lane> lanes;
    bool is_exact = false;  // nothing was to be summed up
    // Each one's begin less the previous one's and its length, both signed, then sender, receiver, tag and
    // bytes. They are all the lanes' messages in the time range, or missing if those are too many.
    std::optional<std::string> messages;
    std::vector<Stacks> stacks;
    std::vector<DrawnFrame> frames;
};

// Splits the locations from `first` up to `end` evenly.
std::vector<LaneRange> split_into_lanes(uint32_t first, uint32_t end, uint32_t most_lanes);

Picture take_picture(const TimelineIndex& index, const PictureRequest& request);

}  // namespace rankscope::report
