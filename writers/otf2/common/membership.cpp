#include "writers/otf2/common/membership.hpp"

#include <tsl/robin_map.h>
#include <xxhash.h>

#include "writers/journal/records/mpi.hpp"

namespace rankscope::otf2 {

namespace {

template <typename... T>
uint64_t hash(T... values) {
    const std::string bytes = journal::encode(std::move(values)...);
    return XXH3_64bits(bytes.data(), bytes.size());
}

}  // namespace

uint64_t group_key(const journal::GroupDefinition& group) {
    return hash(group.members);
}

std::vector<uint64_t> communicator_keys(const journal::MpiContents& mpi) {
    std::vector<uint64_t> groups;
    groups.reserve(mpi.groups.size());
    for (const journal::GroupDefinition& group : mpi.groups) groups.push_back(group_key(group));

    std::vector<uint64_t> keys(mpi.communicators.size());
    tsl::robin_map<uint64_t, uint64_t> seen;
    for (const auto& [id, origin, parent, tag, group, remote_group] : mpi.communicators) {
        if (id == journal::no_communicator) continue;
        // Each side of an intercommunicator calls the other remote, and a sum does not tell them apart.
        const uint64_t likeness =
            hash(origin, keys.at(parent), tag, groups.at(group) + groups.at(remote_group));
        keys.at(id) = hash(likeness, seen[likeness]++);
    }
    return keys;
}

std::optional<uint32_t> world_rank(const journal::GroupDefinition& group, uint32_t member) {
    for (const journal::RankRange& run : group.members) {
        if (member < run.count) return static_cast<uint32_t>(run.first + int64_t{member} * run.step);
        member -= run.count;
    }
    return std::nullopt;
}

std::vector<uint64_t> world_ranks(const journal::GroupDefinition& group, uint32_t ranks) {
    std::vector<uint64_t> members;
    for (const journal::RankRange& run : group.members) {
        for (int64_t index = 0; index < run.count && members.size() < ranks; ++index) {
            members.push_back(static_cast<uint64_t>(run.first + index * run.step) % ranks);
        }
    }
    return members;
}

}  // namespace rankscope::otf2
