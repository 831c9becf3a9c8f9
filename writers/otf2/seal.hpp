#pragma once

#include "writers/journal/run_directory.hpp"

namespace rankscope::otf2 {

// The processes that make up an archive.
struct Job {
    uint32_t ranks;
    bool uses_mpi;
};

// Writes the definitions for the parts that have been published, and the anchor file last. It reads no
// events, and can be repeated. Returns the ranks that have no part.
std::vector<uint32_t> seal(const journal::RunDirectory& run, Job job);

}  // namespace rankscope::otf2
