#pragma once

#include "writers/journal/journal_reader.hpp"
#include "writers/run/run_directory.hpp"

namespace rankscope::otf2 {

struct Warning {
    const char* subject = "";  // the same on all ranks that have such a warning, unlike the text
    std::string text;          // empty if there is none
};

// Converts one journal, moves its events into the archive, publishes its part, and removes the journal if
// the part holds all that it will ever have. It can be killed at any moment and repeated. The caller is a
// user of the run, or has it alone.
Warning publish(const journal::RunDirectory& run, const std::filesystem::path& journal_stem,
                journal::JournalReader journal);

}  // namespace rankscope::otf2
