#include "tools/report/read/read_definitions.hpp"

#include <fmt/format.h>

#include "tools/report/read/anchor.hpp"
#include "tools/report/read/definition_steps.hpp"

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

}  // namespace

Definitions read_definitions(const std::string& path) {
    Definitions definitions;
    definitions.anchor = find_anchor(path);
    try {
        check_count_of_properties(definitions.anchor);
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
