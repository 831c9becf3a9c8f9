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

// The form is "[-] [WEIGHT *] EVENT [(LABEL)]".
Preset::Addend parse_addend(const config::Text& text) {
    const bool is_subtracted = text.value.starts_with('-');
    const std::vector<std::string> labelled = split(text.value.substr(is_subtracted ? 1 : 0), '(');
    const std::vector<std::string> weighted = split(labelled[0], '*');
    const uint64_t weight = weighted.size() == 1 ? 1 : parse_number(trimmed(weighted[0])).value_or(0);
    if (weight == 0 || weight > heaviest_weight || weighted.size() > 2 || labelled.size() > 2) {
        throw config::Error(
            text.place,
            "write an addend as \"EVENT\", \"N * EVENT\" or \"-N * EVENT\", with N from 1 to 1024");
    }
    return {static_cast<int64_t>(weight) * (is_subtracted ? -1 : 1), trimmed(weighted.back()),
            labelled.size() == 2 ? split(labelled[1], ')')[0] : ""};
}

void read_entry(config::Table table, Preset& preset) {
    const auto text = [&](const char* key) { return table.text(key).value_or(config::Text{}).value; };
    const auto list = [&](const char* key) { return table.texts(key).value_or(std::vector<config::Text>{}); };
    preset.description = text("description");
    preset.caveat = text("caveat");
    preset.formula = text("formula");
    preset.source = text("source");
    preset.optional = table.boolean("optional").value_or(false);
    preset.members = list("set");
    for (const config::Text& addend : list("sum")) preset.sum.push_back(parse_addend(addend));
    const int meanings =
        int{!preset.sum.empty()} + int{!preset.formula.empty()} + int{!preset.members.empty()};
    if (meanings > 1 || (meanings == 0 && preset.description.empty())) {
        throw config::Error(
            preset.place,
            "'" + preset.name + R"(' needs sum = ["EVENT", ...], formula = "..." or set = ["NAME", ...])");
    }
    preset.kind = meanings == 0            ? Preset::Kind::description
                  : !preset.sum.empty()    ? Preset::Kind::sum
                  : preset.members.empty() ? Preset::Kind::formula
                                           : Preset::Kind::set;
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
        Preset& preset = presets.emplace_back(common);
        preset.name = name;
        preset.place = section.place(name);
        read_entry(section.table(name), preset);
    }
}

void read_file(const std::string& path, std::vector<Preset>& presets) {
    config::Table::parse(config::read_file(path), path, [&](config::Table root) {
        for (const std::string& name : root.keys()) read_section(root.table(name), presets);
    });
}

}  // namespace

bool Preset::serves(const std::string& cpu) const {
    const std::string without_revision = cpu.substr(0, cpu.rfind("-r"));
    return std::any_of(cpus.begin(), cpus.end(), [&](const std::string& pattern) {
        return fnmatch(pattern.c_str(), cpu.c_str(), FNM_CASEFOLD) == 0 ||
               fnmatch(pattern.c_str(), without_revision.c_str(), FNM_CASEFOLD) == 0;
    });
}

void Preset::check_depth(int depth) const {
    if (depth >= 8) throw config::Error(place, "presets nest at most 8 deep, and not in a circle");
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
