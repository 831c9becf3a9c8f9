#pragma once

#include <vector>

#include "writers/journal/records/general.hpp"

namespace rankscope::walk {

// A thread reads the clock for a record first, and may do work of its own before it writes the record. So a
// TracerWork can stand before records with earlier times, and must wait here for the first that is later.
class PendingWork {
public:
    void add(const journal::TracerWork& work) {
        // Work within other work ends, and is recorded, first.
        while (!pending_.empty() && pending_.back().start >= work.start) pending_.pop_back();
        pending_.push_back(work);
        first_start_ = pending_.front().start;
    }

    bool has_any_before(uint64_t time) const { return first_start_ < time; }

    void take_before(uint64_t time, auto take) {
        auto work = pending_.begin();
        for (; work != pending_.end() && work->start < time; ++work) take(*work);
        pending_.erase(pending_.begin(), work);
        first_start_ = pending_.empty() ? UINT64_MAX : pending_.front().start;
    }

private:
    uint64_t first_start_ = UINT64_MAX;
    std::vector<journal::TracerWork> pending_;
};

}  // namespace rankscope::walk
