#pragma once

#include "writers/otf2/events/lock_order.hpp"
#include "writers/otf2/events/requests.hpp"
#include "writers/otf2/events/teams.hpp"
#include "writers/otf2/events/timeline.hpp"
#include "writers/otf2/events/vanished_tasks.hpp"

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
    totals::TallyState samples;
    Activity activity;
};

// Turns a location's records into events on its timeline. Locations come in order.
LocationOutcome write_location(const journal::JournalReader& journal, uint32_t location, Timeline& timeline,
                               ProcessState& process);

}  // namespace rankscope::otf2
