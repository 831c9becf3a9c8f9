#pragma once

#include "writers/journal/journal_reader.hpp"

namespace rankscope::journal {

// The file that has the code that ran as `module`: the one at its path, or else a copy that the run made.
// Empty if there is none.
std::string code_file(const Contents& contents, uint32_t module);

}  // namespace rankscope::journal
