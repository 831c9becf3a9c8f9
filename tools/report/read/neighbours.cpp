#include "tools/report/read/neighbours.hpp"

namespace rankscope::report {
namespace {

std::optional<OTF2_AttributeValue> attribute_value(const OTF2_AttributeList* attributes, uint32_t id,
                                                   OTF2_Type wanted) {
    if (id == none || !OTF2_AttributeList_TestAttributeByID(attributes, id)) return std::nullopt;
    OTF2_Type type = OTF2_TYPE_NONE;
    OTF2_AttributeValue value;
    OTF2_AttributeList_GetAttributeByID(attributes, id, &type, &value);
    if (type != wanted) throw Damage("a neighbourhood collective's attribute is malformed");
    return value;
}

std::span<const uint32_t> members(const Definitions& definitions, const OTF2_AttributeList* attributes,
                                  uint32_t id) {
    const auto value = attribute_value(attributes, id, OTF2_TYPE_GROUP);
    if (!value) return {};
    const auto group = definitions.neighbours.find(value->groupRef);
    if (group == definitions.neighbours.end()) throw Damage("a group of neighbours is not defined");
    return group->second;
}

}  // namespace

std::optional<NeighbourExchange> neighbour_exchange(const Definitions& definitions,
                                                    const OTF2_AttributeList* attributes) {
    const auto communicator = attribute_value(attributes, definitions.communicator_attribute, OTF2_TYPE_COMM);
    const auto number = communicator ? collective_number(definitions, attributes) : std::nullopt;
    if (!communicator || !number) return std::nullopt;
    return NeighbourExchange{definitions.communicator_ids.at(communicator->commRef), *number,
                             members(definitions, attributes, definitions.sources_attribute),
                             members(definitions, attributes, definitions.destinations_attribute)};
}

}  // namespace rankscope::report
