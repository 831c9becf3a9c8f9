#pragma once

// Who belongs to a group or a communicator, in terms that all ranks share.

#include <optional>

#include "writers/journal/definitions_mpi.hpp"

namespace rankscope::otf2 {

// Equal for groups with the same members.
uint64_t group_key(const journal::GroupDefinition& group);

// Gives each of a process's MPI communicators, by id, a key that all its members arrive at on their own:
// a hash of its parent's key, its members, and how many like it came before. An absent one has key 0.
std::vector<uint64_t> communicator_keys(const journal::MpiContents& mpi);

std::optional<uint32_t> world_rank(const journal::GroupDefinition& group, uint32_t member);
std::vector<uint64_t> world_ranks(const journal::GroupDefinition& group, uint32_t ranks);

}  // namespace rankscope::otf2
