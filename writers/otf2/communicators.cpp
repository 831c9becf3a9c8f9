#include "writers/otf2/communicators.hpp"

#include <xxhash.h>

namespace rankscope::otf2 {
namespace {

template <typename... T>
uint64_t hash(T... values) {
    const std::string bytes = journal::encode(std::move(values)...);
    return XXH3_64bits(bytes.data(), bytes.size());
}

const char* predefined_name(journal::Origin origin) {
    if (origin == journal::Origin::world) return "MPI_COMM_WORLD";
    return origin == journal::Origin::self ? "MPI_COMM_SELF" : "";
}

}  // namespace

std::vector<uint64_t> communicator_keys(const journal::MpiContents& mpi) {
    std::vector<uint64_t> groups;
    groups.reserve(mpi.groups.size());
    for (const journal::GroupDefinition& group : mpi.groups) groups.push_back(hash(group.members));

    std::vector<uint64_t> keys(mpi.communicators.size());
    tsl::robin_map<uint64_t, uint64_t> seen;
    for (const auto& [id, origin, parent, tag, group, remote_group] : mpi.communicators) {
        if (id == journal::no_communicator) continue;
        // Each side of an intercommunicator calls the other remote, and a sum does not tell them apart.
        const uint64_t likeness = hash(origin, keys[parent], tag, groups[group] + groups[remote_group]);
        keys[id] = hash(likeness, seen[likeness]++);
    }
    return keys;
}

std::optional<uint32_t> world_rank(const journal::GroupDefinition& group, uint32_t member) {
    for (const journal::RankRun& run : group.members) {
        if (member < run.count) return static_cast<uint32_t>(run.first + int64_t{member} * run.step);
        member -= run.count;
    }
    return std::nullopt;
}

std::vector<uint64_t> world_ranks(const journal::GroupDefinition& group, uint32_t ranks) {
    std::vector<uint64_t> members;
    for (const journal::RankRun& run : group.members) {
        for (int64_t index = 0; index < run.count && members.size() < ranks; ++index) {
            members.push_back(static_cast<uint64_t>(run.first + index * run.step) % ranks);
        }
    }
    return members;
}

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
    return definitions_.define(Section::group, OTF2_GlobalDefWriter_WriteGroup, definitions_.string(""), type,
                               paradigm, OTF2_GROUP_FLAG_NONE, std::move(members));
}

OTF2_GroupRef Communicators::mpi_group(const journal::GroupDefinition& group) {
    auto [entry, added] = groups_.try_emplace(hash(group.members));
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
        return names_.define(Section::communicator, OTF2_GlobalDefWriter_WriteInterComm, name, group,
                             mpi_group(groups[communicator.remote_group]), OTF2_UNDEFINED_COMM, flags);
    }
    return names_.define(Section::communicator, OTF2_GlobalDefWriter_WriteComm, name, group,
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
        Section::communicator, OTF2_GlobalDefWriter_WriteComm, definitions_.string(""),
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

Mapping Communicators::add_message_runs(const Part& part, const Mapping& communicators,
                                        const Pairing& pairing) {
    Mapping mapping;
    for (const MessageRun& run : part.message_runs) {
        const OTF2_CommRef original = communicators.at(run.channel.communicator);
        if (pairing.is_paired(part.contents.rank(), mapping.size())) {
            mapping.push_back(original);
            continue;
        }
        const auto [entry, added] = for_unpaired_halves_.try_emplace({original, run.channel.is_receive});
        if (added) {
            entry->second =
                define(part.contents.mpi.communicators[run.channel.communicator], part, communicators,
                       run.channel.is_receive ? "Unpaired receives" : "Unpaired sends");
        }
        mapping.push_back(entry->second);
    }
    return mapping;
}

Mapping Communicators::groups_for_windows(const Part& part) {
    Mapping mapping;
    if (part.contents.mpi.resources.empty()) return mapping;
    for (const journal::GroupDefinition& group : part.contents.mpi.groups)
        mapping.push_back(group.id != 0 ? mpi_group(group) : OTF2_UNDEFINED_GROUP);
    return mapping;
}

void write_communicator_mapping(OTF2_DefWriter* writer, const Mapping& communicators, const Mapping& runs) {
    if (communicators.empty()) return;
    const std::unique_ptr<OTF2_IdMap, decltype(&OTF2_IdMap_Free)> map(
        check(OTF2_IdMap_Create(runs.empty() ? OTF2_ID_MAP_DENSE : OTF2_ID_MAP_SPARSE,
                                communicators.size() + runs.size())),
        OTF2_IdMap_Free);
    for (size_t id = 0; id < communicators.size(); ++id)
        check(OTF2_IdMap_AddIdPair(map.get(), id, communicators[id]));
    for (size_t run = 0; run < runs.size(); ++run)
        check(OTF2_IdMap_AddIdPair(map.get(), MessageRun::first_id + run, runs[run]));
    check(OTF2_DefWriter_WriteMappingTable(writer, OTF2_MAPPING_COMM, map.get()));
}

}  // namespace rankscope::otf2
