#include "writers/otf2/seal/mapping.hpp"

#include <memory>

namespace rankscope::otf2 {

void write_mapping(OTF2_DefWriter* writer, OTF2_MappingType type, const Mapping& mapping, const Mapping& more,
                   uint32_t first_of_more) {
    if (mapping.empty()) return;
    const std::unique_ptr<OTF2_IdMap, decltype(&OTF2_IdMap_Free)> map(
        check(OTF2_IdMap_Create(more.empty() ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE,
                                mapping.size() + more.size())),
        OTF2_IdMap_Free);
    for (size_t id = 0; id < mapping.size(); ++id) check(OTF2_IdMap_AddIdPair(map.get(), id, mapping[id]));
    for (size_t id = 0; id < more.size(); ++id)
        check(OTF2_IdMap_AddIdPair(map.get(), first_of_more + id, more[id]));
    check(OTF2_DefWriter_WriteMappingTable(writer, type, map.get()));
}

}  // namespace rankscope::otf2
