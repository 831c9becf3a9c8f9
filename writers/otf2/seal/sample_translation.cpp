#include "writers/otf2/seal/sample_translation.hpp"

#include <ranges>

namespace rankscope::otf2 {

SampleTranslation::SampleTranslation(const Part& part, CallPaths& call_paths,
                                     const CallPaths::Mappings& sites, const Clocks& clocks)
    : part_(part), call_paths_(call_paths), sites_(sites), clocks_(clocks) {
    if (!part.stack_frames.empty()) journal::Decoder(part.stack_frames)(taken_);
}

uint32_t SampleTranslation::frame(uint32_t caller, uint32_t context) {
    const auto [entry, added] = by_caller_and_context_.try_emplace({caller, context}, frames_.size() + 1);
    if (added) frames_.push_back({caller, context});
    return entry->second;
}

// A frame whose definition was lost has the id 0.
uint32_t SampleTranslation::stack(uint32_t outermost, uint32_t taken) {
    std::vector<uint32_t> untranslated;
    for (; taken < taken_.size() && taken_[taken].id != 0 && !stacks_.contains({outermost, taken});
         taken = taken_[taken].caller)
        untranslated.push_back(taken);
    uint32_t caller = stacks_.try_emplace({outermost, taken}, outermost).first->second;
    for (const uint32_t next : untranslated | std::views::reverse)
        caller = stacks_[{outermost, next}] =
            frame(caller, call_paths_.sampled_context(taken_[next].address));
    return caller;
}

std::string SampleTranslation::translate(
    const LocationSummary& location,
    const std::function<uint32_t(const totals::SegmentKey&)>& segment_index) {
    if (location.samples.empty()) return "";
    std::vector<uint32_t> segments{0};
    for (const totals::SegmentKey& key : location.sampled_segments)
        segments.push_back(segment_index(key) + 1);
    by_caller_and_context_.clear();
    stacks_.clear();

    auto all = journal::Decoder(location.samples).read<totals::LocationSamples>();
    for (totals::Sample& sample : all.samples) {
        const uint32_t site = std::exchange(sample.fork, 0) - 1;
        const bool goes_on_at_fork = (sample.flags & totals::in_worker) != 0 &&
                                     site < sites_.contexts.size() &&
                                     sites_.contexts[site] != OTF2_UNDEFINED_CALLING_CONTEXT;
        sample.frame = stack(goes_on_at_fork ? frame(0, sites_.contexts[site]) : 0, sample.frame);
        sample.time.ticks = clocks_.common_ticks(part_, sample.time.ticks);
        sample.segment = segments.at(sample.segment);
    }
    all.frames = std::exchange(frames_, {});
    return journal::encode(std::move(all));
}

}  // namespace rankscope::otf2
