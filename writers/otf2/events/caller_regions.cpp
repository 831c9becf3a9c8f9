#include "writers/otf2/events/caller_regions.hpp"

#include <otf2/OTF2_Definitions.h>

#include "config/system/symbols/modules.hpp"
#include "writers/journal/code_files.hpp"

namespace rankscope::otf2 {

CallerRegions define_caller_regions(journal::Contents& contents) {
    symbols::Modules modules;
    std::map<journal::CodeAddress, std::vector<uint32_t>> by_address;
    std::map<std::string, uint32_t> by_name;

    auto functions_at = [&](journal::CodeAddress address) -> const std::vector<uint32_t>& {
        const auto [entry, added] = by_address.try_emplace(address);
        if (!added || address.module >= contents.modules.size()) return entry->second;
        const journal::ModuleDefinition& definition = contents.modules[address.module];
        symbols::Modules::Entry& module =
            modules.open(definition.path, definition.build_id, journal::code_file(contents, address.module));
        const std::vector<symbols::Frame>& frames = module.frames_at(address.offset);
        for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
            const std::string name = module.function_or_address(*frame, address.offset);
            const auto id = static_cast<uint32_t>(contents.sites.size());
            if (by_name.try_emplace(name, id).second) {
                contents.sites.push_back(
                    {id, name, OTF2_PARADIGM_SAMPLING, OTF2_REGION_ROLE_FUNCTION, false, {}, {address}});
            }
            entry->second.push_back(by_name[name]);
        }
        return entry->second;
    };

    CallerRegions regions(contents.sites.size());
    for (size_t site = 0; site < regions.size(); ++site) {
        if (contents.sites[site].paradigm == OTF2_PARADIGM_USER) continue;
        const std::vector<journal::CodeAddress> callers = contents.sites[site].callers;
        for (auto caller = callers.rbegin(); caller != callers.rend(); ++caller) {
            const std::vector<uint32_t>& functions = functions_at(*caller);
            regions[site].insert(regions[site].end(), functions.begin(), functions.end());
        }
    }
    return regions;
}

}  // namespace rankscope::otf2
