#include "config/system/symbols/modules.hpp"

namespace rankscope::symbols {

const std::vector<Frame>& Modules::Entry::frames_at(uint64_t offset) {
    std::vector<Frame>& frames = frames_[offset];
    if (frames.empty() && is_script())
        frames = {
            {build_id.substr(std::string_view(script_prefix).size()), path, static_cast<uint32_t>(offset)}};
    if (frames.empty()) frames = module_.frames_at(offset);
    return frames;
}

std::string Modules::Entry::function_or_address(const Frame& frame, uint64_t offset) const {
    if (!frame.function.empty()) return frame.function;
    if (path.empty() && offset == 0) return "(code in no file)";
    if (const uint64_t start = module_.function_start(offset); start != 0) return address_name(start);
    return path.empty() ? address_name(offset) : file_name(path);
}

const Frame& Modules::Entry::opening_of(uint64_t offset) {
    const auto [opening, added] = openings_.try_emplace(offset);
    if (added) opening->second = module_.opening_of(offset);
    return opening->second;
}

}  // namespace rankscope::symbols
