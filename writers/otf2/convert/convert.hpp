#pragma once

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/common/staged_files.hpp"

namespace rankscope::otf2 {

// Adds the event files of a process, up to the time `until`, to `files`, one location at a time. Whole and
// broken journals go the same way. With null, it writes nothing.
Part convert(const journal::JournalReader& journal, StagedFiles* files, uint64_t until = UINT64_MAX);

// Reads only the newest records and writes nothing, to learn what each location was doing.
Part convert_tail(const std::filesystem::path& journal_stem);

uint64_t end_of_recording(const journal::JournalReader& journal);

}  // namespace rankscope::otf2
