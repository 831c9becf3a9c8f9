#pragma once

#include <map>

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/events/spool.hpp"

namespace rankscope::otf2 {

// What the locations of one process must agree on. Masters are converted before their workers.
class Teams {
public:
    Teams(Part& part, std::filesystem::path scratch);

    // The team of `size` threads that `master` forks at `level`.
    OTF2_CommRef communicator(uint32_t master, uint32_t level, uint32_t size);
    // 0 for a location that is no member, as when records were lost.
    uint32_t thread_number(OTF2_CommRef team, uint32_t location) const;

    // The times at which those teams ended.
    Spool<uint64_t>& joins(uint32_t master, uint32_t level);

private:
    Part& part_;
    std::filesystem::path scratch_;
    std::map<journal::TeamPlace, uint32_t> workers_;
    std::map<std::array<uint32_t, 3>, OTF2_CommRef> communicators_;
    std::map<std::pair<uint32_t, uint32_t>, Spool<uint64_t>> joins_;
};

}  // namespace rankscope::otf2
