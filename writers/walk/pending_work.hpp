#pragma once

#include <vector>

#include "writers/journal/records/general.hpp"

namespace rankscope::journal {

// A thread reads the clock for a record first, and may do work of its own before it writes the record. So a
// TracerWork can stand before records with earlier times, and must wait here for the first that is later.
class PendingWork {
public:
    void add(const TracerWork& spill) {
        // Work within other work ends, and is recorded, first.
        while (!work_.empty() && work_.back().start >= spill.start) work_.pop_back();
        work_.push_back(spill);
        first_start_ = work_.front().start;
    }

    bool has_any_before(uint64_t time) const { return first_start_ < time; }

    void take_before(uint64_t time, auto take) {
        auto spill = work_.begin();
        for (; spill != work_.end() && spill->start < time; ++spill) take(*spill);
        work_.erase(work_.begin(), spill);
        first_start_ = work_.empty() ? UINT64_MAX : work_.front().start;
    }

private:
    uint64_t first_start_ = UINT64_MAX;
    std::vector<TracerWork> work_;
};

}  // namespace rankscope::journal
