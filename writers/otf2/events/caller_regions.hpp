#pragma once

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// For each site, the functions on its call path as regions of their own, the outermost first. Each function
// is added to the process's sites.
using CallerRegions = std::vector<std::vector<uint32_t>>;

CallerRegions define_caller_regions(journal::Contents& contents);

}  // namespace rankscope::otf2
