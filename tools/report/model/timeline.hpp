#pragma once

#include "tools/report/model/definitions.hpp"

// What the timeline keeps of each location. A `row` is one of that location's.
namespace rankscope::report {

// For this time, the critical path runs through `what`, a location.
struct Interval {
    Ticks begin;
    Ticks end;
    uint64_t what;
};

struct Timeline {
    std::vector<Interval> critical_path;
};

// A row, within the calls that are open around it.
struct LaneState {
    uint32_t row;
    uint32_t parent;  // the state of the innermost of those calls, or none
};

// The time between two boundaries. A location's intervals follow each other without gaps.
struct LaneInterval {
    Ticks begin;
    Ticks end;
    uint64_t state;
    uint64_t bytes;
};

struct WaitInterval {
    Ticks begin;
    Ticks end;
    uint64_t kind;
    uint64_t culprit;
};

// A counter's running total at two times.
struct Reading {
    Ticks begin;
    Ticks end;
    double before;
    double after;
};

struct Message {
    Ticks begin;      // of the call that sent it
    Ticks end;        // of the call that received it
    uint32_t sender;  // a location
    uint32_t receiver;
    uint64_t tag;
    uint64_t bytes;
};

// One execution of a row, or one wait in it.
struct Occurrence {
    Ticks begin;
    Ticks end;
    uint32_t row;
    uint32_t wait;  // a WaitKind, or none for the whole call or stretch
    uint32_t location;
    uint32_t culprit;

    Ticks length() const { return end - begin; }
};

}  // namespace rankscope::report
