#pragma once

#include <functional>

#include "writers/copy/running_totals.hpp"

namespace rankscope::journal {

// Appends all samples up to the present.
using CollectSamples = std::function<void(totals::SampleBlock&)>;

// Moves the blocks of a local journal's queue to NAME.blocks. Records that are past the end of the trace are
// summed into totals instead. It takes up where an earlier one was killed.
class BlockStore {
public:
    BlockStore(const LocalJournal& local, const JournalFiles& files);

    void take_samples_from(CollectSamples source) { collect_samples_ = std::move(source); }
    // If it throws, it can be tried again.
    void store_samples();
    // Up to that many of the bytes that were ever queued. If it throws, it can be tried again.
    void store_until(uint64_t queued);
    void keep_totals() { totals_.keep(); }

private:
    std::string_view read_queue(uint64_t offset, size_t size);
    std::string_view read_whole_blocks(uint64_t taken, uint64_t queued);
    void collect_samples();
    void store(std::string_view blocks);

    const LocalJournal& local_;
    Control& control_;
    const JournalFiles& files_;
    std::string bytes_;
    RunningTotals totals_{control_, files_};
    CollectSamples collect_samples_;
    totals::SampleBlock samples_;
};

}  // namespace rankscope::journal
