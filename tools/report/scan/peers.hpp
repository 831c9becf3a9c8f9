#pragma once

#include <algorithm>

#include "tools/report/model/definitions.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {

// Turns the ranks in one rank's records, which count within a communicator, into those of MPI_COMM_WORLD.
class Peers {
public:
    Peers(const Definitions& definitions, uint32_t rank) : definitions_(definitions), rank_(rank) {}

    // None if the communicator has no such rank.
    [[gnu::always_inline]] uint32_t world_rank(uint32_t comm, uint32_t rank) {
        const Membership& membership = *definitions_.communicators[comm];
        if (membership.ranks_are_global) return rank < definitions_.ranks ? rank : none;
        const std::vector<uint32_t>& members = peers(membership);
        if (members.empty() && rank == 0) return rank_;
        if (rank >= members.size() || members[rank] == none) return none;
        return membership.of_threads ? definitions_.locations[members[rank]].rank : members[rank];
    }

private:
    // The members that ranks in this rank's records refer to.
    const std::vector<uint32_t>& peers(const Membership& comm) {
        if (comm.other_side.empty()) return comm.members;
        const auto [entry, added] = on_first_side_.try_emplace(reinterpret_cast<uintptr_t>(&comm));
        if (added) entry.value() = std::count(comm.members.begin(), comm.members.end(), rank_) > 0;
        return entry->second ? comm.other_side : comm.members;
    }

    const Definitions& definitions_;
    uint32_t rank_;
    KeyMap<bool> on_first_side_;
};

}  // namespace rankscope::report
