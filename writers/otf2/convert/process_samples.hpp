#pragma once

#include "writers/otf2/common/part.hpp"
#include "writers/totals/sample_placer.hpp"

namespace rankscope::otf2 {

// Takes a process's samples from its journal to its part.
class ProcessSamples {
public:
    // Adds their modules, frames and notes to the part.
    ProcessSamples(const journal::JournalReader& journal, Part& part);

    // By time.
    const std::vector<totals::TakenSample>& of(uint32_t location) const { return samples_[location]; }
    // One that awaits those up to `until`.
    totals::SamplePlacer placer(uint32_t location, uint64_t until) const;
    void add_places(const std::vector<totals::SamplePlace>& places);

    // Once all its places are known. Samples after the end of the trace are summed.
    void finish(uint32_t location, LocationSummary& summary);
    // After the last location.
    void note_unseen_threads();

private:
    void add_block(const totals::SampleBlock& block);
    void add_module(const totals::SampledModule& module);
    std::vector<totals::Sample> place(uint32_t location, LocationSummary& summary);

    Part& part_;
    std::map<uint32_t, uint32_t> modules_;  // the part's id for each SampledModule's
    std::vector<totals::TakenFrame> frames_;
    std::vector<std::vector<totals::TakenSample>> samples_;
    std::vector<std::vector<totals::SamplePlace>> places_;
    std::map<uint32_t, double> other_counts_;
    uint64_t lost_ = 0;
    uint64_t other_threads_ns_ = 0;
};

}  // namespace rankscope::otf2
