#pragma once

#include <functional>
#include <map>
#include <memory>

#include "writers/journal/journal_reader.hpp"
#include "writers/journal/local_journal.hpp"
#include "writers/totals/sample_placer.hpp"

namespace rankscope::journal {

// A journal's two files, open for reading and writing.
struct JournalFiles {
    std::filesystem::path stem;
    File live;
    File blocks;

    // `flags` are added to O_RDWR.
    static JournalFiles open(const std::filesystem::path& stem, int flags = 0);
    JournalReader reader() const;
};

// Appends all samples up to the present.
using CollectSamples = std::function<void(totals::SampleBlock&)>;

// Moves the blocks of a local journal's queue to NAME.blocks. Records that are past the end of the trace are
// summed into totals instead. It takes up where an earlier one was killed.
class BlockStore {
public:
    BlockStore(const LocalJournal& local, const JournalFiles& files);
    ~BlockStore();

    void take_samples_from(CollectSamples source) { collect_samples_ = std::move(source); }
    // If it throws, it can be tried again.
    void store_samples();
    // Up to that many of the bytes that were ever queued. If it throws, it can be tried again.
    void store_until(uint64_t queued);
    // Keeps the present totals, and those that were kept last time, from being overwritten. A copy that is
    // not final needs the totals that its buffers follow on, since all threads must end at the same moment.
    void keep_totals();

private:
    struct Totals;
    struct PeerGroup {
        uint32_t id;  // of the communicator
        uint32_t group;
    };

    std::string_view read_queue(uint64_t offset, size_t size);
    std::string_view read_whole_blocks(uint64_t taken, uint64_t queued);
    void collect_samples();
    void store(std::string_view blocks);
    void note_definition(std::string_view bytes);
    Totals& totals_of(uint32_t location, uint32_t sequence);
    void add_to_totals(const BlockHeader& header, std::string_view records);
    void write_totals(uint32_t location, Totals& totals);

    const LocalJournal& local_;
    Control& control_;
    const JournalFiles& files_;
    std::string bytes_;
    std::vector<PeerGroup> peer_groups_;
    bool knows_earlier_communicators_;
    std::map<uint32_t, std::unique_ptr<Totals>> totals_;  // by location
    CollectSamples collect_samples_;
    totals::SampleBlock samples_;
    std::map<uint32_t, totals::SamplePlacer> placers_;  // of the locations that have no totals yet
};

}  // namespace rankscope::journal
