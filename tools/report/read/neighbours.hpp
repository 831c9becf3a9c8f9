#pragma once

#include <optional>
#include <span>

#include "tools/report/read/reader.hpp"

namespace rankscope::report {

// What the attributes of a blocking neighbourhood collective's Leave say.
struct NeighbourExchange {
    uint32_t communicator;
    uint64_t number;
    std::span<const uint32_t> sources;  // world ranks
    std::span<const uint32_t> destinations;
};

// Nothing for any other Leave.
std::optional<NeighbourExchange> neighbour_exchange(const Definitions& definitions,
                                                    const OTF2_AttributeList* attributes);

}  // namespace rankscope::report
