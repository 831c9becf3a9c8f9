#pragma once

#include <cmath>

#include "writers/otf2/convert/process_samples.hpp"

namespace rankscope::otf2 {

// The totals of a location whose records were not all kept: what its process had summed, and the rest.
totals::State total_up(const journal::JournalReader& journal, uint32_t location, uint64_t end,
                       ProcessSamples& samples);

// Once all locations have been totalled: what the part says of counters must cover them too.
void complete_from_totals(Part& part);

// Hands `take` the index and the count of each counter that was read in a segment.
void for_each_counter(const Part& part, const totals::SegmentSums& sums, auto take) {
    if (sums.key.selection >= part.contents.selections.size()) return;
    const std::vector<uint32_t>& selected = part.contents.selections[sums.key.selection].counters;
    const auto counted_ticks = static_cast<double>(sums.ticks - std::min(sums.ticks, sums.uncounted_ticks));
    for (size_t member = 0; member < selected.size() && selected[member] < part.contents.counters.size();
         ++member) {
        const double ns_per_tick = part.contents.counters[selected[member]].ns_per_tick;
        const double change = member < sums.changes.size() ? static_cast<double>(sums.changes[member]) : 0;
        take(selected[member],
             std::max(std::round(ns_per_tick > 0 ? counted_ticks * ns_per_tick - change : change), 0.0));
    }
}

}  // namespace rankscope::otf2
