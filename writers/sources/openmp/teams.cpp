#include "writers/sources/openmp/teams.hpp"

#include <algorithm>

namespace rankscope::otf2 {

Teams::Teams(Part& part, std::filesystem::path scratch) : part_(part), scratch_(std::move(scratch)) {
    for (const journal::LocationDefinition& location : part.contents.locations) {
        if (location.place.number != 0) workers_[location.place] = location.id;
    }
}

OTF2_CommRef Teams::communicator(uint32_t master, uint32_t level, uint32_t size) {
    const auto [entry, added] =
        communicators_.try_emplace({master, level, size}, part_.first_team() + part_.teams.size());
    if (!added) return entry->second;
    // A worker is missing only if the process died before it had begun.
    TeamSummary team{{master}};
    for (auto worker = workers_.lower_bound({master, level, 1});
         worker != workers_.lower_bound({master, level, size}) && size > 0; ++worker) {
        team.locations.push_back(worker->second);
    }
    part_.teams.push_back(std::move(team));
    return entry->second;
}

Spool<uint64_t>& Teams::joins(uint32_t master, uint32_t level) {
    return joins_.try_emplace({master, level}, scratch_).first->second;
}

uint32_t Teams::thread_number(OTF2_CommRef team, uint32_t location) const {
    const std::vector<uint32_t>& members = part_.teams[team - part_.first_team()].locations;
    if (location == members[0]) return 0;
    if (location >= part_.contents.locations.size()) return 0;
    const uint32_t number = part_.contents.locations[location].place.number;
    if (number < members.size() && members[number] == location) return number;
    const auto found = std::find(members.begin(), members.end(), location);
    return found != members.end() ? found - members.begin() : 0;
}

}  // namespace rankscope::otf2
