#pragma once

#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// The processes that make up an archive.
struct Processes {
    uint32_t ranks;
    bool uses_mpi;
};

struct Sealed {
    bool all_ran_to_their_ends;
    std::vector<std::string> notes;
};

// Writes the definitions for the parts that have been published, and the anchor file last. It reads no
// events, and can be repeated.
Sealed seal(const journal::RunDirectory& run, Processes processes);

}  // namespace rankscope::otf2
