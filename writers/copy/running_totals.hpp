#pragma once

#include <map>
#include <memory>

#include "writers/copy/journal_files.hpp"
#include "writers/journal/local_journal.hpp"
#include "writers/totals/sample_placer.hpp"

namespace rankscope::journal {

// Sums the records that are past the end of the trace, and keeps the sums in NAME.blocks. They cover the
// whole run, so the stored blocks are summed too. A run that stays far below its limits pays for none of it.
class RunningTotals {
public:
    RunningTotals(Control& control, const JournalFiles& files);
    ~RunningTotals();

    void note_definition(std::string_view bytes);
    // Sums about that many more bytes of the stored blocks. To do all at the limit would hold the process up.
    void sum_stored(uint64_t bytes);
    void add(const BlockHeader& header, std::string_view records);
    void store_changed();
    // Keeps the present totals, and those that were kept last time, from being overwritten. A copy that is
    // not final needs the totals that its buffers follow on, since all threads must end at the same moment.
    void keep();

    // Where a sample fell must be found while its records are summed, since they are gone afterwards.
    void await(const totals::TakenSample& sample);
    void move_places_to(std::vector<totals::SamplePlace>& places);

private:
    struct Totals;
    struct PeerGroup {
        uint32_t id;  // of the communicator
        uint32_t group;
    };

    Totals& totals_of(uint32_t location);
    void sum(Totals& totals, uint32_t sequence, std::string_view records);
    void store(uint32_t location, Totals& totals);

    Control& control_;
    const JournalFiles& files_;
    const bool replaces_another_;  // a companion that was killed
    std::vector<PeerGroup> peer_groups_;
    bool knows_earlier_communicators_ = !replaces_another_;
    // These two are offsets in NAME.blocks.
    uint64_t may_sum_until_ = 0;
    uint64_t summed_until_ = 0;
    std::map<uint32_t, std::unique_ptr<Totals>> totals_;  // by location
    std::map<uint32_t, totals::SamplePlacer> placers_;    // of the locations that have no totals yet
};

}  // namespace rankscope::journal
