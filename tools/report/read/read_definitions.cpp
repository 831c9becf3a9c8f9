#include "tools/report/read/read_definitions.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "tools/report/read/definition_steps.hpp"
#include "writers/run/archive_files.hpp"

namespace rankscope::report {
namespace {

void read_anchor(const Reader& reader, Definitions& definitions) {
    const auto take = [](char* text) {
        const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
        return std::string(text != nullptr ? text : "");
    };
    char* text = nullptr;
    reader.check(OTF2_Reader_GetCreator(reader.handle(), &text));
    definitions.creator = take(text);
    uint64_t definition_chunk_size = 0;
    reader.check(
        OTF2_Reader_GetChunkSize(reader.handle(), &definitions.event_chunk_size, &definition_chunk_size));
    uint32_t count = 0;
    char** names = nullptr;
    reader.check(OTF2_Reader_GetPropertyNames(reader.handle(), &count, &names));
    const std::unique_ptr<char*, decltype(&std::free)> owner(names, std::free);
    for (uint32_t index = 0; index < count; ++index) {
        reader.check(OTF2_Reader_GetProperty(reader.handle(), names[index], &text));
        definitions.properties[names[index]] = take(text);
    }
}

std::string find_anchor(const std::filesystem::path& path) {
    if (!exists(path)) throw std::runtime_error(path.string() + " does not exist");
    if (!is_directory(path)) return path;
    if (exists(path / archive_files::anchor)) return path / archive_files::anchor;
    std::vector<std::string> anchors;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.path().extension() == ".otf2") anchors.push_back(entry.path());
    }
    if (anchors.size() == 1) return anchors[0];
    throw std::runtime_error(path.string() + (anchors.empty() ? " holds no OTF2 archive (no .otf2 file)"
                                                              : " holds several .otf2 files; name one"));
}

}  // namespace

Definitions read_definitions(const std::string& path) {
    Definitions definitions;
    definitions.anchor = find_anchor(path);
    try {
        const Reader reader(definitions.anchor);
        read_anchor(reader, definitions);
        read_global_definitions(reader, definitions);
        interpret_properties(definitions);
    } catch (const Damage& damage) {
        throw std::runtime_error(
            fmt::format("{} is damaged or is no OTF2 archive: {}", definitions.anchor, damage.what()));
    }
    return definitions;
}

}  // namespace rankscope::report
