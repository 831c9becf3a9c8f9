#pragma once

#include "writers/otf2/common/part.hpp"

namespace rankscope::otf2 {

// Writes a process's events up to the time `until` as the files `directory`/traces/LOCATION.evt, one
// location at a time. Whole and broken journals go the same way. With no directory, it writes nothing.
Part convert(const journal::JournalReader& journal, const std::filesystem::path& directory,
             uint64_t until = UINT64_MAX);

// Reads only the newest records and writes nothing, to learn what each location was doing.
Part convert_tail(const std::filesystem::path& journal_stem);

uint64_t end_of_recording(const journal::JournalReader& journal);

}  // namespace rankscope::otf2
