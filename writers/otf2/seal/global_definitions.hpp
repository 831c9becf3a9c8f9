#pragma once

#include <tsl/robin_map.h>

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "writers/otf2/seal/mapping.hpp"

namespace rankscope::otf2 {

// In the order of the archive. Each kind with ids has its own.
enum class DefinitionKind : uint8_t {
    paradigm,
    io_paradigm,
    system_tree,
    location_group,
    location,
    location_property,
    region,
    group,
    communicator,
    window,
    metric_member,
    metric,
    attribute,
    source_location,
    calling_context,
    file,
    file_handle,
    count
};

// The archive's global definitions. They may be added in any order, and are written kind by kind.
class GlobalDefinitions {
public:
    using Write = std::function<OTF2_ErrorCode(OTF2_GlobalDefWriter*)>;

    OTF2_StringRef string(const std::string& text);

    // For a definition without an id of its kind. `write` is one of OTF2_GlobalDefWriter_Write*.
    // An argument that is a std::vector stands for two: its size and its elements.
    template <typename Function, typename... Arguments>
    void add(DefinitionKind kind, Function write, Arguments... arguments) {
        by_kind_[static_cast<size_t>(kind)].writes.emplace_back(
            [write, ... arguments = std::move(arguments)](OTF2_GlobalDefWriter* writer) {
                return std::apply(write, std::tuple_cat(std::tuple(writer), unpacked(arguments)...));
            });
    }

    // For a definition whose first argument is its id, which is given out here.
    template <typename Function, typename... Arguments>
    uint32_t define(DefinitionKind kind, Function write, Arguments... arguments) {
        const uint32_t id = by_kind_[static_cast<size_t>(kind)].ids++;
        add(kind, write, id, std::move(arguments)...);
        return id;
    }

    // A property with a text as its value.
    template <typename Function>
    void add_property(DefinitionKind kind, Function write, uint64_t owner, const std::string& name,
                      const std::string& text) {
        add(kind, write, owner, string(name), OTF2_TYPE_STRING,
            OTF2_AttributeValue{.stringRef = string(text)});
    }

    void write(OTF2_GlobalDefWriter* writer) const;

private:
    template <typename T>
    static auto unpacked(const T& argument) {
        return std::tuple(argument);
    }
    template <typename T>
    static auto unpacked(const std::vector<T>& list) {
        return std::tuple(list.size(), list.data());
    }

    struct Entries {
        std::vector<Write> writes;
        uint32_t ids = 0;
    };

    tsl::robin_map<std::string, OTF2_StringRef> strings_;
    std::array<Entries, static_cast<size_t>(DefinitionKind::count)> by_kind_;
};

}  // namespace rankscope::otf2
