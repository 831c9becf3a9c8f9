#include "config/system/symbols/modules.hpp"

namespace rankscope::symbols {

const std::vector<Frame>& Modules::Entry::frames_at(uint64_t offset) {
    std::vector<Frame>& frames = frames_[offset];
    if (frames.empty()) frames = module_.frames_at(offset);
    return frames;
}

const Frame& Modules::Entry::opening_of(uint64_t offset) {
    const auto [opening, added] = openings_.try_emplace(offset);
    if (added) opening->second = module_.opening_of(offset);
    return opening->second;
}

}  // namespace rankscope::symbols
