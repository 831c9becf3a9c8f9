#include "writers/otf2/events/part_totals.hpp"

#include <set>

#include "writers/totals/tally.hpp"

namespace rankscope::otf2 {

totals::TallyState total_up(const journal::JournalReader& journal, uint32_t location, uint64_t end) {
    totals::TallyState state;
    const journal::JournalReader::Folded folded = journal.folded(location);
    if (folded.blocks > 0) state = journal::Decoder(folded.state).read<totals::TallyState>();
    totals::Tally tally(
        totals::Tally::everything,
        [&](uint32_t id) {
            const auto& communicators = journal.contents().mpi.communicators;
            return id < communicators.size() ? communicators[id].peer_group() : 0;
        },
        std::move(state));
    uint64_t time = 0;
    auto add = [&]<typename Record>(const Record& record) {
        if constexpr (journal::Timed<Record>) time = record.time.ticks;
        tally(record);
    };
    journal::StreamReader(journal, location, folded.blocks).read_until(add, [&] { return time > end; });
    tally.finish(end);
    return tally.state();
}

void complete_from_totals(Part& part) {
    MetricSummary& summary = part.metrics;
    summary.starts = 0;
    summary.counters.assign(part.contents.counters.size(), {});
    uint64_t unknown_starts = 0;
    for (const LocationSummary& location : part.locations) {
        unknown_starts += location.tally.unknown_starts;
        std::set<uint32_t> selections;
        for (const totals::SegmentTally& tally : location.tally.segments) {
            const uint64_t starts = selections.insert(tally.key.selection).second ? 1 : 0;
            summary.starts += starts;
            for_each_counter(part, tally, [&](uint32_t counter, double count) {
                summary.counters[counter].starts += starts;
                summary.counters[counter].total += count;
            });
        }
    }
    if (unknown_starts > 0) {
        part.contents.notes.emplace_back(
            "The totals lack the messages of persistent requests that one thread made and another started.");
    }
}

}  // namespace rankscope::otf2
