#pragma once

// Where the launcher gives a job no id, its hosts or its ranks each leave a directory: a fragment.

#include <set>

#include "writers/run/run_directory.hpp"

namespace rankscope::tools {

// What a directory's journals and parts tell of its ranks.
struct Fragment {
    journal::RunDirectory run;
    bool uses_mpi = false;
    uint32_t job_size = 0;  // 0 if nothing can be read
    std::set<uint32_t> ranks{};
    std::string host{};
    uint64_t start_ns = UINT64_MAX;  // by the host's wall clock
    uint64_t end_ns = 0;

    static Fragment read(const journal::RunDirectory& run);

    bool lacks_ranks() const { return ranks.size() < job_size; }
    bool has_kind_of(const Fragment& other) const {
        return uses_mpi == other.uses_mpi && job_size == other.job_size;
    }
};

// False for a run whose job has an id, and for one that is sealed for good.
bool may_be_fragment(const journal::RunDirectory& run);

// Nothing unless it is one, and lacks ranks.
std::optional<Fragment> as_fragment(const journal::RunDirectory& run);

// The directories beside `run` that may be fragments, and have its owner.
std::vector<journal::RunDirectory> fragments_beside(const journal::RunDirectory& run);

// Those of `directories` that are of the same kind of job as `own`, and lived while it or another of them
// did. `own` comes first.
std::vector<Fragment> contemporaries(const Fragment& own,
                                     const std::vector<journal::RunDirectory>& directories);

// A rank that two of them have.
std::optional<uint32_t> repeated_rank(const std::vector<Fragment>& fragments);

}  // namespace rankscope::tools
