#pragma once

#include "writers/otf2/convert/event_sink.hpp"
#include "writers/otf2/convert/process_samples.hpp"

namespace rankscope::otf2 {

struct LocationOutcome {
    size_t gaps = 0;
    LastState last_state;
    bool ended_inside = false;  // a call or a construct
};

// Turns a location's records into events, and closes what they leave open. Locations come in order.
LocationOutcome write_location(const journal::JournalReader& journal, uint32_t location,
                               LocationWriter& writer, ProcessState& process, ProcessSamples& samples);

}  // namespace rankscope::otf2
