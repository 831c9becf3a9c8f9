#include "writers/otf2/convert/part_totals.hpp"

#include <set>

#include "writers/sources/totals_sink.hpp"

namespace rankscope::otf2 {

totals::State total_up(const journal::JournalReader& journal, uint32_t location, uint64_t end,
                       ProcessSamples& samples) {
    totals::State state;
    const journal::JournalReader::Summed summed = journal.summed(location);
    if (summed.blocks > 0)
        state = journal::Decoder(summed.state, journal.header().version).read<totals::State>();
    totals::TotalsWalker sums(
        totals::Accumulator::everything,
        [&](uint32_t id) {
            const auto& communicators = journal.contents().mpi.communicators;
            return id < communicators.size() ? communicators[id].peer_group() : 0;
        },
        std::move(state));
    sums.placer() = samples.placer(location, end);
    uint64_t time = 0;
    auto add = [&]<typename Record>(const Record& record) {
        if constexpr (journal::Timed<Record>) time = record.time.ticks;
        if (time <= end) sums(record);
    };
    journal::StreamReader(journal, location, summed.blocks).read_until(add, [&] { return time > end; });
    state = sums.finish(end);
    samples.add_places(sums.placer().take_places(location));
    return state;
}

void complete_from_totals(Part& part) {
    MetricSummary& summary = part.metrics;
    summary.starts = 0;
    summary.counters.assign(part.contents.counters.size(), {});
    uint64_t unknown_starts = 0;
    for (const LocationSummary& location : part.locations) {
        unknown_starts += location.sums.unknown_starts;
        std::set<uint32_t> selections;
        for (const totals::SegmentSums& sums : location.sums.segments) {
            const uint64_t starts = selections.insert(sums.key.selection).second ? 1 : 0;
            summary.starts += starts;
            for_each_counter(part, sums, [&](uint32_t counter, double count) {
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
