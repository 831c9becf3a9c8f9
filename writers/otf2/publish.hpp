#pragma once

#include "writers/journal/journal_reader.hpp"
#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// Converts one journal, moves its events into the archive, publishes its part, and removes the journal if
// the part holds all that it will ever have. It can be killed at any moment and repeated.
//
// It does nothing if another process is at it, or the part is up to date. Returns a warning, or "".
std::string publish(const journal::RunDirectory& run, const std::filesystem::path& journal_stem,
                    bool known_to_have_ended);

}  // namespace rankscope::otf2
