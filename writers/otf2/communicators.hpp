#pragma once

#include <map>

#include "writers/otf2/global_definitions.hpp"
#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Gives each of a process's MPI communicators, by id, a key that all its members arrive at on their own:
// a hash of its parent's key, its members, and how many like it came before. An absent one has key 0.
std::vector<uint64_t> communicator_keys(const journal::MpiContents& mpi);

std::optional<uint32_t> world_rank(const journal::GroupDefinition& group, uint32_t member);
std::vector<uint64_t> world_ranks(const journal::GroupDefinition& group, uint32_t ranks);

// `runs` are for the ids from `MessageRun::first_id`.
void write_communicator_mapping(OTF2_DefWriter* writer, const Mapping& communicators, const Mapping& runs);

// The names that the application gave to one kind of definition. Any member may give one, at any time, so
// they are looked up only when the definitions are written.
class GivenNames {
public:
    explicit GivenNames(GlobalDefinitions& definitions) : definitions_(definitions) {}

    void set(uint32_t id, const std::string& name) { names_[id] = definitions_.string(name); }

    // `write` is one of OTF2_GlobalDefWriter_Write* that takes an id and then a name.
    template <typename Function, typename... Arguments>
    uint32_t define(Section section, Function write, const std::string& name, Arguments... arguments) {
        auto write_named = [=, this](OTF2_GlobalDefWriter* writer, uint32_t id) {
            return write(writer, id, names_.at(id), arguments...);
        };
        const uint32_t id = definitions_.define(section, write_named);
        set(id, name);
        return id;
    }

private:
    GlobalDefinitions& definitions_;
    tsl::robin_map<uint32_t, OTF2_StringRef> names_;
};

// The archive's groups and communicators: MPI's, and the OpenMP teams.
class Communicators {
public:
    // `locations` has all locations of the archive in the order in which their parts will be added.
    Communicators(GlobalDefinitions& definitions, uint32_t ranks, std::vector<uint64_t> locations);

    Mapping add(const Part& part);
    // These two follow `add` for the same part.
    Mapping add_message_runs(const Part& part, const Mapping& communicators, const Pairing& pairing);
    Mapping groups_for_windows(const Part& part);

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
    std::map<std::pair<OTF2_CommRef, bool>, OTF2_CommRef> for_unpaired_halves_;
    OTF2_GroupRef self_group_ = OTF2_UNDEFINED_GROUP;
    GivenNames names_{definitions_};
};

}  // namespace rankscope::otf2
