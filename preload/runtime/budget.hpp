#pragma once

#include "config/recording.hpp"
#include "writers/journal/local_journal.hpp"

namespace rankscope {

// Says when a rank must stop recording, so that its share of the archive stays within the config's limits
// and will fit on the disk. Ranks do not communicate, so each assumes that the others record as much.
class Budget {
public:
    Budget(const config::Recording& config, journal::Control& control);

    // For a page of journal with that many boundaries, each with that many counters.
    journal::Stop spend(uint64_t journal_bytes, uint64_t boundaries, size_t counters) noexcept;

private:
    journal::Control& control_;
    uint64_t rank_limit_;
    uint64_t job_limit_;
    uint64_t file_size_limit_ = UINT64_MAX;
};

}  // namespace rankscope
