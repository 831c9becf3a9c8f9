#pragma once

#include <atomic>

#include "config/recording.hpp"
#include "writers/journal/format.hpp"

namespace rankscope {

// Says when a rank must stop recording, so that its files of the archive stays within the config's limits
// and will fit on the disk. Ranks do not communicate, so each assumes that the others record as much.
class Budget {
public:
    Budget(const config::Recording& config, uint32_t ranks, std::filesystem::path archive_directory,
           std::filesystem::path journal_directory);

    // For a page of journal with that many boundaries, each with that many counters. True if it is time to
    // ask for a reason to stop, which may take system calls.
    bool spend(uint64_t journal_bytes, uint64_t boundaries, size_t counters) noexcept;
    journal::Stop reason_to_stop() noexcept;

private:
    bool disk_has_room(uint64_t spent) noexcept;

    uint64_t limit_;
    journal::Stop limited_by_ = journal::Stop::size_limit;
    uint32_t ranks_;
    std::filesystem::path archive_directory_;
    std::filesystem::path journal_directory_;
    std::atomic<uint64_t> spent_ = 0;
    std::atomic<bool> is_spent_ = false;
    std::atomic<uint64_t> next_disk_check_ = 0;
};

}  // namespace rankscope
