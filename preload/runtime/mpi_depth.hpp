#pragma once

#include "preload/runtime/source.hpp"

namespace rankscope {

// The start of MPI's state of a thread, which other sources read on their hot paths.
struct MpiDepth {
    static constexpr Source::Id source = Source::mpi;

    uint32_t depth;  // of MPI calls; more than 1 if MPI has called back into the application
};

}  // namespace rankscope
