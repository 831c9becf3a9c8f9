#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::otf2 {

OTF2_StringRef GlobalDefinitions::string(const std::string& text) {
    return strings_.try_emplace(text, strings_.size()).first->second;
}

void GlobalDefinitions::write(OTF2_GlobalDefWriter* writer) const {
    std::vector<const std::string*> by_id(strings_.size());
    for (const auto& [text, id] : strings_) by_id[id] = &text;
    for (OTF2_StringRef id = 0; id < by_id.size(); ++id) {
        // A record must fit a chunk, and the name of a C++ template has no limit.
        check(OTF2_GlobalDefWriter_WriteString(writer, id, by_id[id]->substr(0, 65536).c_str()));
    }
    for (const Entries& kind : by_kind_) {
        for (const Write& write : kind.writes) check(write(writer));
    }
}

}  // namespace rankscope::otf2
