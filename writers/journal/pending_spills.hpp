#pragma once

#include <vector>

#include "writers/journal/records.hpp"

namespace rankscope::journal {

// A thread reads the clock for a record first, and may do work of its own before it writes the record. So a
// Spill can stand before records with earlier times, and must wait here for the first that is later.
class PendingSpills {
public:
    void add(const Spill& spill) {
        // Work within other work ends, and is recorded, first.
        while (!spills_.empty() && spills_.back().start >= spill.start) spills_.pop_back();
        spills_.push_back(spill);
        first_start_ = spills_.front().start;
    }

    bool has_any_before(uint64_t time) const { return first_start_ < time; }

    void take_before(uint64_t time, auto take) {
        auto spill = spills_.begin();
        for (; spill != spills_.end() && spill->start < time; ++spill) take(*spill);
        spills_.erase(spills_.begin(), spill);
        first_start_ = spills_.empty() ? UINT64_MAX : spills_.front().start;
    }

private:
    uint64_t first_start_ = UINT64_MAX;
    std::vector<Spill> spills_;
};

}  // namespace rankscope::journal
