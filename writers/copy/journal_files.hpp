#pragma once

#include <fcntl.h>

#include "writers/journal/journal_reader.hpp"

namespace rankscope::journal {

// A journal's two files, open for reading and writing.
struct JournalFiles {
    std::filesystem::path stem;
    File live;
    File blocks;

    // `flags` are added to O_RDWR.
    static JournalFiles open(const std::filesystem::path& stem, int flags = 0) {
        return {stem, File::open(live_file(stem), O_RDWR | flags),
                File::open(blocks_file(stem), O_RDWR | flags)};
    }

    JournalReader reader() const {
        const auto duplicate = [](const File& file) {
            return File(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
        };
        return {stem, duplicate(live), duplicate(blocks)};
    }
};

}  // namespace rankscope::journal
