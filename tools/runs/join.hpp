#pragma once

// Moves the ranks of other directories into a run, which then needs recovery. This can be killed and
// repeated. It throws if any of them is still going.

#include "writers/run/run_directory.hpp"

namespace rankscope::tools {

// Takes the fragments beside `run` that belong to its job. If that is not certain, it takes none, and says
// so.
void join_fragments(const journal::RunDirectory& run);

// Takes those that the user names, whenever they ran.
void join(const journal::RunDirectory& run, const std::vector<journal::RunDirectory>& others);

// Whether an earlier `join` has taken `other`, or has nothing left to take.
bool was_joined(const journal::RunDirectory& run, const journal::RunDirectory& other);

}  // namespace rankscope::tools
