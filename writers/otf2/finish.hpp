#pragma once

// The steps from journals to an archive. Each can be killed at any moment and repeated.

#include "writers/otf2/seal.hpp"

namespace rankscope::otf2 {

// At the end of a process: converts and publishes its journal, and seals the archive if that was the last.
// `lock` is the process's open run file.
void finish_process(const std::filesystem::path& journal_stem, const journal::File& lock);

}  // namespace rankscope::otf2
