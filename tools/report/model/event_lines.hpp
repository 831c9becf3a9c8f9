#pragma once

#include "tools/report/model/definitions.hpp"

// Where the event of counters.sample_on happens.
namespace rankscope::report {

// In the scan's table. The frame and the row are the location's own, or none.
struct EventSample {
    uint64_t events;
    uint32_t samples;
    uint32_t frame;
    uint32_t row;
    uint32_t in_runtime;
};

// The program's own line, with the library routines that it calls.
struct EventLine {
    Place place;
    bool in_runtime;  // the line calls MPI or OpenMP, and the events are theirs
    uint64_t samples = 0;
    uint64_t events = 0;
};

struct EventLines {
    std::string event;  // empty if none was sampled
    uint64_t events = 0;
    std::vector<EventLine> lines;  // those with most events first
};

}  // namespace rankscope::report
