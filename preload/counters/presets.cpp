#include "preload/counters/presets.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <filesystem>

#include "config/config.hpp"
#include "config/system/installation.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope::counters {
namespace {

constexpr uint64_t heaviest_weight = 1024;

// The form is "[WEIGHT *] EVENT [(LABEL)]".
Preset::Addend parse_addend(const config::Text& text) {
    const std::vector<std::string> labelled = split(text.value, '(');
    const std::vector<std::string> weighted = split(labelled[0], '*');
    const uint64_t weight = weighted.size() == 1 ? 1 : parse_number(trimmed(weighted[0])).value_or(0);
    if (weight == 0 || weight > heaviest_weight || weighted.size() > 2 || labelled.size() > 2) {
        throw config::Error(text.place,
                            "write an addend as \"EVENT\" or \"N * EVENT\", with N from 1 to 1024");
    }
    return {weight, trimmed(weighted.back()), labelled.size() == 2 ? split(labelled[1], ')')[0] : ""};
}

void read_section(config::Table section, std::vector<Preset>& presets) {
    Preset common{};
    for (const config::Text& pattern : section.texts("cpus").value_or(std::vector<config::Text>{{"*", ""}})) {
        common.cpus.push_back(pattern.value);
    }
    common.origin = section.text("origin").value_or(config::Text{}).value;
    common.ran_on_hardware = section.boolean("ran_on_hardware").value_or(true);
    for (const std::string& name : section.keys()) {
        if (name == "cpus" || name == "origin" || name == "ran_on_hardware") continue;
        config::Table table = section.table(name);
        Preset& preset = presets.emplace_back(common);
        preset.name = name;
        preset.place = section.place(name);
        preset.description = table.text("description").value_or(config::Text{}).value;
        for (const config::Text& addend : table.texts("sum").value_or(std::vector<config::Text>{})) {
            preset.sum.push_back(parse_addend(addend));
        }
        if (preset.sum.empty())
            throw config::Error(preset.place, "'" + name + "' needs sum = [\"EVENT\", ...]");
    }
}

void read_file(const std::string& path, std::vector<Preset>& presets) {
    config::Table::parse(config::read_file(path), path, [&](config::Table root) {
        for (const std::string& name : root.keys()) read_section(root.table(name), presets);
    });
}

}  // namespace

bool Preset::serves(const std::string& cpu) const {
    return std::any_of(cpus.begin(), cpus.end(), [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), cpu.c_str(), FNM_CASEFOLD) == 0;
    });
}

std::vector<Preset> read_presets(const std::vector<config::Text>& files) {
    std::vector<Preset> presets;
    for (const config::Text& file : files) {
        read_file(std::filesystem::path(file.place).replace_filename(file.value), presets);
    }
    return presets;
}

std::vector<Preset> shipped_presets() {
    const std::string directory = installation_prefix() / "share/rankscope/presets/";
    std::vector<Preset> presets;
    for (const std::string& file : files_in(directory)) {
        if (file.ends_with(".toml")) read_file(directory + file, presets);
    }
    for (Preset& preset : presets) preset.place.erase(0, directory.size());
    return presets;
}

}  // namespace rankscope::counters
