#pragma once

#include <functional>

#include "writers/otf2/seal/call_paths.hpp"
#include "writers/otf2/seal/clocks.hpp"
#include "writers/totals/samples.hpp"

namespace rankscope::otf2 {

// Puts a process's samples in the archive's terms.
class SampleTranslation {
public:
    SampleTranslation(const Part& part, CallPaths& call_paths, const CallPaths::Mappings& sites,
                      const Clocks& clocks);

    // Gives the encoded LocationSamples. `segment_index` adds a segment to the location's entry.
    std::string translate(const LocationSummary& location,
                          const std::function<uint32_t(const totals::SegmentKey&)>& segment_index);

private:
    uint32_t frame(uint32_t caller, uint32_t context);
    uint32_t stack(uint32_t outermost, uint32_t taken);

    const Part& part_;
    CallPaths& call_paths_;
    const CallPaths::Mappings& sites_;
    const Clocks& clocks_;
    std::vector<totals::TakenFrame> taken_;
    // Of the location in hand.
    std::vector<totals::StackFrame> frames_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> by_caller_and_context_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> stacks_;
};

}  // namespace rankscope::otf2
