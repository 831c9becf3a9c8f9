#pragma once

#include <map>

#include "writers/otf2/global_definitions.hpp"
#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Gives each of a process's MPI communicators, by id, a key that all its members arrive at on their own:
// a hash of its parent's key, its members, and how many like it came before. An absent one has key 0.
std::vector<uint64_t> communicator_keys(const journal::MpiContents& mpi);

std::vector<uint64_t> world_ranks(const journal::GroupDefinition& group, uint32_t ranks);

// The archive's groups and communicators: MPI's, and the OpenMP teams.
class Communicators {
public:
    // `locations` has all locations of the archive in the order in which their parts will be added.
    Communicators(GlobalDefinitions& definitions, uint32_t ranks, std::vector<uint64_t> locations);

    Mapping add(const Part& part);

private:
    OTF2_GroupRef define_group(OTF2_GroupType type, OTF2_Paradigm paradigm, std::vector<uint64_t> members);
    OTF2_GroupRef mpi_group(const journal::GroupDefinition& group);
    OTF2_CommRef define(const journal::CommunicatorDefinition& communicator, const Part& part,
                        const Mapping& earlier);
    OTF2_CommRef define(const TeamSummary& team);

    GlobalDefinitions& definitions_;
    uint32_t ranks_;
    std::vector<uint64_t> undeclared_threads_;
    uint64_t locations_before_ = 0;
    tsl::robin_map<uint64_t, OTF2_GroupRef> groups_;
    tsl::robin_map<uint64_t, OTF2_CommRef> communicators_;
};

}  // namespace rankscope::otf2
