#pragma once

#include <array>

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// A location was in a row, or in a kind of wait.
struct Interval {
    Ticks begin;
    Ticks end;
    uint64_t what;
};

// Above 0 if a lane was thinned out: the time that each of its short intervals stands for.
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

// One location's line in the timeline.
struct TimelineLane {
    uint32_t location;
    std::vector<Interval> intervals;  // of the report's rows
    std::vector<Interval> waits;
    std::vector<Reading> readings;
    std::array<Ticks, 2> slices;  // of the intervals and of the waits
};

struct Timeline {
    Ticks begin = 0;
    Ticks end = 0;
    std::vector<TimelineLane> lanes;
    std::vector<Message> messages;
    std::vector<Interval> critical_path;  // of locations
};

}  // namespace rankscope::report
