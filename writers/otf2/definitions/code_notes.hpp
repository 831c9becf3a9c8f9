#pragma once

#include "writers/otf2/definitions/properties.hpp"
#include "writers/symbols/modules.hpp"

namespace rankscope::otf2 {

// What the files of the program and its libraries say about the trace: which could not be named, and which
// have MPI or OpenMP linked into them, out of a preload's reach.
void add_code_notes(const symbols::Modules& modules, Properties& properties);

}  // namespace rankscope::otf2
