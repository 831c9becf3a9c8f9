#pragma once

#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

// Writes each record of a batch as one call. They stand in a row at the batch's end, so that the time between
// the folded calls stays the application's. `write_inside` gets each record, and the time of its Leave.
void write_folded_calls(LocationWriter& writer, const Part& part, const auto& batch, walk::Boundary boundary,
                        auto write_inside) {
    uint64_t end = 0;
    uint64_t all_inside = 0;
    for (const auto& folded : batch) {
        end = std::max(end, std::min(folded.last_return.value, part.end));
        all_inside += folded.ticks_inside.value;
    }
    uint64_t time = end - std::min(all_inside, end);
    for (const auto& folded : batch) {
        writer.enter_callers(time, folded.site, boundary);
        writer.add_attribute(folded_calls_attribute, folded.calls.value);
        writer.enter(time, folded.site, boundary);
        time += std::min(folded.ticks_inside.value, end - time);
        write_inside(folded, time);
        writer.leave(time, folded.site, boundary);
    }
}

}  // namespace rankscope::otf2
