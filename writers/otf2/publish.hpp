#pragma once

#include "writers/journal/journal_reader.hpp"
#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

// Converts one journal, moves its events into the archive, publishes its part, and removes the journal if
// the part holds all that it will ever have. It can be killed at any moment and repeated. The caller is a
// user of the run, or has it alone. Returns a warning, or "".
std::string publish(const journal::RunDirectory& run, const std::filesystem::path& journal_stem,
                    journal::JournalReader journal);

}  // namespace rankscope::otf2
