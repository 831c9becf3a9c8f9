#pragma once

#include <map>

#include "writers/otf2/part.hpp"

namespace rankscope::otf2 {

// Puts the clocks of all hosts on the first one's scale.
class Clocks {
public:
    void add(const Part& part);
    // After all parts have been added.
    void align();

    void write_offsets(OTF2_DefWriter* writer, const Part& part) const;
    void write_properties(OTF2_GlobalDefWriter* writer) const;

private:
    struct Clock {
        journal::ClockReading first;  // these two come from the one process that ran longest
        journal::ClockReading last;
        uint64_t begin;
        uint64_t end;
        int64_t offset_at_begin = 0;
        int64_t offset_at_end = 0;

        long double ticks_per_ns() const;
        long double wall_ns_at(uint64_t ticks) const;
    };

    std::vector<Clock> clocks_;
    std::map<std::string, size_t> by_name_;
};

}  // namespace rankscope::otf2
