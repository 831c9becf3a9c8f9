#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/sources/mpi/requests.hpp"
#include "writers/sources/openmp/lock_order.hpp"
#include "writers/sources/openmp/teams.hpp"
#include "writers/sources/openmp/vanished_tasks.hpp"

namespace rankscope::otf2 {

// What passes from one location of a process to the next.
struct ProcessState {
    Part& part;
    Requests requests;
    Teams teams;
    VanishedTasks vanished_tasks;
    LockOrder lock_order;
    ClockSampler clock_sampler;
};

struct LocationOutcome {
    size_t gaps;
    totals::State samples;
    LastState last_state;
};

// Turns a location's records into events with its writer. Locations come in order.
LocationOutcome write_location(const journal::JournalReader& journal, uint32_t location,
                               LocationWriter& writer, ProcessState& process);

}  // namespace rankscope::otf2
