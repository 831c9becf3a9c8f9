#include "writers/otf2/seal/communicators.hpp"

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {
namespace {

const char* predefined_name(journal::Origin origin) {
    if (origin == journal::Origin::world) return "MPI_COMM_WORLD";
    return origin == journal::Origin::self ? "MPI_COMM_SELF" : "";
}

}  // namespace

Communicators::Communicators(GlobalDefinitions& definitions, uint32_t ranks, std::vector<uint64_t> locations)
    : definitions_(definitions), ranks_(ranks), undeclared_threads_(std::move(locations)) {
    std::vector<uint64_t> masters(ranks);
    for (uint32_t rank = 0; rank < ranks; ++rank) masters[rank] = absent_location(rank);
    for (uint64_t location : undeclared_threads_) {
        if (location < ranks) masters[location] = location;
    }
    define_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI, std::move(masters));
}

OTF2_GroupRef Communicators::define_group(OTF2_GroupType type, OTF2_Paradigm paradigm,
                                          std::vector<uint64_t> members) {
    return definitions_.define(DefinitionKind::group, OTF2_GlobalDefWriter_WriteGroup,
                               definitions_.string(""), type, paradigm, OTF2_GROUP_FLAG_NONE,
                               std::move(members));
}

OTF2_GroupRef Communicators::mpi_group(const journal::GroupDefinition& group) {
    auto [entry, added] = groups_.try_emplace(group_key(group));
    if (added)
        entry.value() =
            define_group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI, world_ranks(group, ranks_));
    return entry->second;
}

OTF2_CommRef Communicators::define(const journal::CommunicatorDefinition& communicator, const Part& part,
                                   const Mapping& earlier, const std::string& name) {
    const auto& groups = part.contents.mpi.groups;
    const OTF2_CommFlag flags = OTF2_COMM_FLAG_CREATE_DESTROY_EVENTS;
    const bool is_self = communicator.origin == journal::Origin::self;
    if (is_self && self_group_ == OTF2_UNDEFINED_GROUP)
        self_group_ = define_group(OTF2_GROUP_TYPE_COMM_SELF, OTF2_PARADIGM_MPI, {});
    const OTF2_GroupRef group = is_self ? self_group_ : mpi_group(groups[communicator.group]);
    if (communicator.remote_group != 0) {
        return names_.define(DefinitionKind::communicator, OTF2_GlobalDefWriter_WriteInterComm, name, group,
                             mpi_group(groups[communicator.remote_group]), OTF2_UNDEFINED_COMM, flags);
    }
    return names_.define(DefinitionKind::communicator, OTF2_GlobalDefWriter_WriteComm, name, group,
                         earlier[communicator.parent], flags);
}

OTF2_CommRef Communicators::define(const TeamSummary& team) {
    if (!undeclared_threads_.empty()) {
        define_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_OPENMP,
                     std::exchange(undeclared_threads_, {}));
    }
    std::vector<uint64_t> members;
    members.reserve(team.locations.size());
    for (uint32_t location : team.locations) members.push_back(locations_before_ + location);
    return definitions_.define(
        DefinitionKind::communicator, OTF2_GlobalDefWriter_WriteComm, definitions_.string(""),
        define_group(OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_OPENMP, std::move(members)),
        OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
}

Mapping Communicators::add(const Part& part) {
    const std::vector<uint64_t> keys = communicator_keys(part.contents.mpi);
    Mapping mapping(keys.size(), OTF2_UNDEFINED_COMM);
    for (const journal::CommunicatorDefinition& communicator : part.contents.mpi.communicators) {
        if (communicator.id == journal::no_communicator) continue;
        // One definition serves every rank's MPI_COMM_SELF.
        const uint64_t key = communicator.origin == journal::Origin::self ? 0 : keys[communicator.id];
        auto [entry, added] = communicators_.try_emplace(key);
        if (added) entry.value() = define(communicator, part, mapping, predefined_name(communicator.origin));
        mapping[communicator.id] = entry->second;
    }
    for (const auto& [is_window, id, name] : part.contents.mpi.names) {
        // Tools know the predefined ones by their names.
        if (!is_window && *predefined_name(part.contents.mpi.communicators[id].origin) == '\0')
            names_.set(mapping[id], name);
    }
    for (const TeamSummary& team : part.teams) mapping.push_back(define(team));
    locations_before_ += part.locations.size();
    return mapping;
}

Mapping Communicators::add_message_ranges(const Part& part, const Mapping& communicators,
                                          const Pairing& pairing) {
    Mapping mapping;
    for (const MessageRange& range : part.message_ranges) {
        const OTF2_CommRef original = communicators.at(range.channel.communicator);
        if (pairing.is_paired(part.contents.rank(), mapping.size())) {
            mapping.push_back(original);
            continue;
        }
        const auto [entry, added] = for_unpaired_.try_emplace({original, range.channel.is_receive});
        if (added) {
            entry->second =
                define(part.contents.mpi.communicators[range.channel.communicator], part, communicators,
                       range.channel.is_receive ? "Unpaired receives" : "Unpaired sends");
        }
        mapping.push_back(entry->second);
    }
    return mapping;
}

Mapping Communicators::groups_of_events(const Part& part) {
    Mapping mapping;
    const journal::MpiContents& mpi = part.contents.mpi;
    // Events name the groups that use a window, and a rank's neighbours, among which it is not itself.
    std::vector<bool> is_own(mpi.groups.size());
    for (const journal::CommunicatorDefinition& communicator : mpi.communicators) {
        if (communicator.id != 0) is_own[communicator.group] = true;
    }
    const auto has_others = [&](const journal::GroupDefinition& group) {
        return group.id != 0 && !is_own[group.id];
    };
    if (mpi.resources.empty() && std::ranges::none_of(mpi.groups, has_others)) return mapping;
    for (const journal::GroupDefinition& group : mpi.groups)
        mapping.push_back(group.id != 0 ? mpi_group(group) : OTF2_UNDEFINED_GROUP);
    return mapping;
}

}  // namespace rankscope::otf2
