#include "tools/report/read/read_definitions.hpp"

#include "config/system/symbols/debug_files.hpp"
#include "config/system/symbols/names.hpp"
#include "config/system/symbols/symbols.hpp"

namespace rankscope::report {
namespace {

void rename_site(Definitions& definitions, uint32_t site, const std::vector<symbols::Frame>& frames) {
    if (frames.front().line == 0) {
        if (!frames.front().function.empty())
            definitions.sites[site].place.function = frames.front().function;
        return;
    }
    // The functions that it was inlined into come between it and its caller.
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
        Site named = definitions.sites[site];
        named.place = {frame->file, frame->line, frame->function, ""};
        if (frame + 1 == frames.rend()) {
            definitions.sites[site] = named;
        } else {
            definitions.sites[site].caller = static_cast<uint32_t>(definitions.sites.size());
            definitions.sites.push_back(named);
        }
    }
}

// An OpenMP construct without a line is called "NAME @MODULE+0xOFFSET", with or without " in FUNCTION".
void rename_constructs(Definitions& definitions, const std::string& path, symbols::Module& module) {
    const std::string marker = symbols::before_place + symbols::file_name(path) + "+0x";
    for (Region& region : definitions.regions) {
        const size_t at = region.name.find(marker);
        if (at == std::string::npos) continue;
        const symbols::Frame frame =
            module.opening_of(std::strtoull(region.name.c_str() + at + marker.size(), nullptr, 16));
        if (frame.line == 0) continue;
        region.name =
            region.name.substr(0, at) + symbols::before_place + symbols::line_name(frame.file, frame.line);
        region.place = {frame.file, frame.line, frame.function, ""};
    }
}

}  // namespace

void add_late_symbols(Definitions& definitions, const std::vector<std::string>& directories) {
    std::map<std::pair<std::string, std::string>, std::vector<std::pair<uint32_t, uint64_t>>> by_module;
    for (const auto& [site, code] : definitions.code_without_lines) {
        if (!code.build_id.empty()) by_module[{code.module, code.build_id}].emplace_back(site, code.offset);
    }
    if (by_module.empty()) return;
    const std::map<std::string, std::string> offered = symbols::files_by_build_id(directories);
    for (const auto& [identity, sites] : by_module) {
        const auto& [path, build_id] = identity;
        const auto found = offered.find(build_id);
        symbols::Module module(found != offered.end() ? found->second : path, build_id,
                               symbols::Search::everywhere);
        for (const auto& [site, offset] : sites) rename_site(definitions, site, module.frames_at(offset));
        rename_constructs(definitions, path, module);
    }
}

}  // namespace rankscope::report
