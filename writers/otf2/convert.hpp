#pragma once

#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Writes a process's events as the files `directory`/traces/LOCATION.evt, one location at a time.
// Whole and broken journals go the same way.
Part convert(const journal::JournalReader& journal, const std::filesystem::path& directory);

}  // namespace rankscope::otf2
