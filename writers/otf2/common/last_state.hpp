#pragma once

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// What a location was doing when its journal ended.
struct LastState {
    enum Kind : uint8_t { unknown, inside, after, idle } kind = unknown;
    uint32_t site = 0;  // the region that it was inside, or had last left
    uint64_t since = 0;
    std::vector<journal::Awaited> awaited;
    auto fields() { return std::tie(kind, site, since, awaited); }
};

}  // namespace rankscope::otf2
