#pragma once

#include <map>

#include "writers/otf2/spool.hpp"
#include "writers/otf2/timeline.hpp"

namespace rankscope::otf2 {

// What the locations of one process must agree on. Masters are converted before their workers.
class Teams {
public:
    Teams(Part& part, std::filesystem::path scratch);

    // The team of `size` threads that `master` forks at `level`.
    OTF2_CommRef communicator(uint32_t master, uint32_t level, uint32_t size);

    // The times at which those teams ended.
    Spool<uint64_t>& joins(uint32_t master, uint32_t level);

private:
    Part& part_;
    std::filesystem::path scratch_;
    std::map<journal::TeamPlace, uint32_t> workers_;
    std::map<std::array<uint32_t, 3>, OTF2_CommRef> communicators_;
    std::map<std::pair<uint32_t, uint32_t>, Spool<uint64_t>> joins_;
};

// Writes the OpenMP records of one location.
class OpenMpEvents {
public:
    OpenMpEvents(Timeline& timeline, Teams& teams, const journal::LocationDefinition& location);

    void operator()(const journal::Fork& record);
    void operator()(const journal::TeamBegin& record);
    void operator()(const journal::TeamArrive& record);
    void operator()(const journal::Join& record);

    // If this is a worker and its master has ended its team by `time`, closes the team.
    void close_joined_team(uint64_t time);

private:
    // The depth at which the innermost of that kind stands.
    std::optional<size_t> innermost(Timeline::Open::Kind kind) const;
    uint32_t open_forks() const;

    Timeline& timeline_;
    Teams& teams_;
    const journal::LocationDefinition& location_;
    std::optional<Spool<uint64_t>::Reader> masters_joins_;
    uint64_t began_ = 0;
    uint64_t joined_ = 0;
};

}  // namespace rankscope::otf2
