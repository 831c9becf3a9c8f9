#pragma once

#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::otf2 {

// The names that the application gave to one kind of definition. Any member may give one, at any time, so
// they are looked up only when the definitions are written.
class GivenNames {
public:
    explicit GivenNames(GlobalDefinitions& definitions) : definitions_(definitions) {}

    void set(uint32_t id, const std::string& name) { names_[id] = definitions_.string(name); }

    // `write` is one of OTF2_GlobalDefWriter_Write* that takes an id and then a name.
    template <typename Function, typename... Arguments>
    uint32_t define(DefinitionKind kind, Function write, const std::string& name, Arguments... arguments) {
        auto write_named = [=, this](OTF2_GlobalDefWriter* writer, uint32_t id) {
            return write(writer, id, names_.at(id), arguments...);
        };
        const uint32_t id = definitions_.define(kind, write_named);
        set(id, name);
        return id;
    }

private:
    GlobalDefinitions& definitions_;
    tsl::robin_map<uint32_t, OTF2_StringRef> names_;
};

}  // namespace rankscope::otf2
