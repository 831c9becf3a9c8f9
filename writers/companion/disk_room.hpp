#pragma once

#include "writers/journal/local_journal.hpp"

namespace rankscope::companion {

// Tells the process how much it may record, so that its journal and its share of the archive will fit on the
// disk. Ranks do not communicate, so each assumes that the others record as much.
class DiskRoom {
public:
    DiskRoom(journal::Control& control, std::filesystem::path archive_directory,
             std::filesystem::path journal_directory);

    // Asking a parallel file system is dear, so it is asked more often only as the room runs out.
    void update();

private:
    journal::Control& control_;
    std::filesystem::path archive_directory_;
    std::filesystem::path journal_directory_;  // empty if it is the same
    uint32_t ranks_ = 0;
    uint64_t next_check_ = 0;
};

}  // namespace rankscope::companion
