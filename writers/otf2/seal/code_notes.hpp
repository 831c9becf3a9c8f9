#pragma once

#include "config/system/symbols/modules.hpp"
#include "writers/otf2/seal/properties.hpp"

namespace rankscope::otf2 {

// What the files of the program and its libraries say about the trace: which could not be named, and which
// have MPI or OpenMP linked into them, out of a preload's reach.
void add_code_notes(const symbols::Modules& modules, Properties& properties);

}  // namespace rankscope::otf2
