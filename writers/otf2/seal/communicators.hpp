#pragma once

#include <map>

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/seal/given_names.hpp"
#include "writers/otf2/seal/pairing.hpp"

namespace rankscope::otf2 {

// The archive's groups and communicators: MPI's, and the OpenMP teams.
class Communicators {
public:
    // `locations` has all locations of the archive in the order in which their parts will be added.
    Communicators(GlobalDefinitions& definitions, uint32_t ranks, std::vector<uint64_t> locations);

    Mapping add(const Part& part);
    // These two follow `add` for the same part.
    Mapping add_message_ranges(const Part& part, const Mapping& communicators, const Pairing& pairing);
    Mapping groups_of_events(const Part& part);

private:
    OTF2_GroupRef define_group(OTF2_GroupType type, OTF2_Paradigm paradigm, std::vector<uint64_t> members);
    OTF2_GroupRef mpi_group(const journal::GroupDefinition& group);
    OTF2_CommRef define(const journal::CommunicatorDefinition& communicator, const Part& part,
                        const Mapping& earlier, const std::string& name);
    OTF2_CommRef define(const TeamSummary& team);

    GlobalDefinitions& definitions_;
    uint32_t ranks_;
    std::vector<uint64_t> undeclared_threads_;
    uint64_t locations_before_ = 0;
    tsl::robin_map<uint64_t, OTF2_GroupRef> groups_;
    tsl::robin_map<uint64_t, OTF2_CommRef> communicators_;
    std::map<std::pair<OTF2_CommRef, bool>, OTF2_CommRef> for_unpaired_;
    OTF2_GroupRef self_group_ = OTF2_UNDEFINED_GROUP;
    GivenNames names_{definitions_};
};

}  // namespace rankscope::otf2
