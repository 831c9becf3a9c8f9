#pragma once

#include <vector>

#include "writers/otf2/common/library.hpp"

namespace rankscope::otf2 {

// From a process's numbers to the archive's.
using Mapping = std::vector<uint32_t>;

// `more` is for a second range of numbers, which starts at `first_of_more`.
void write_mapping(OTF2_DefWriter* writer, OTF2_MappingType type, const Mapping& mapping,
                   const Mapping& more = {}, uint32_t first_of_more = 0);

}  // namespace rankscope::otf2
