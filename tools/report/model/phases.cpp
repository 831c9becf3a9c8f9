#include "tools/report/model/phases.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/text/text.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {

std::vector<uint32_t> phases_at(const Definitions& definitions, uint32_t site) {
    std::vector<uint32_t> regions;
    for (; site != none; site = definitions.sites[site].caller) {
        const uint32_t region = definitions.sites[site].region;
        if (region == none || definitions.regions[region].role != Role::phase) break;
        if (std::ranges::find(regions, region) == regions.end()) regions.push_back(region);
    }
    return regions;
}

uint32_t find_phase(const Definitions& definitions, const std::string& name) {
    constexpr size_t most_listed = 8;
    std::vector<std::string> names;
    for (uint32_t region = 0; region < definitions.regions.size(); ++region) {
        if (definitions.regions[region].role != Role::phase) continue;
        if (definitions.regions[region].name == name) return region;
        names.push_back(words::printable(definitions.regions[region].name));
    }
    if (names.empty())
        throw std::runtime_error("--phase needs a run whose program names its phases, and this has none");
    std::string hint = suggestion(name, names);
    if (hint.empty()) {
        const size_t more = names.size() - std::min(names.size(), most_listed);
        names.resize(names.size() - more);
        hint = fmt::format("; it has '{}'{}", joined(names, "', '"),
                           more > 0 ? fmt::format(" and {} more", more) : "");
    }
    throw std::runtime_error(fmt::format("the run has no phase '{}'{}", words::printable(name), hint));
}

}  // namespace rankscope::report
