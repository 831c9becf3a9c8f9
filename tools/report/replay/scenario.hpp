#pragma once

#include <cstdint>
#include <map>
#include <vector>

namespace rankscope::report {

// How a replay differs from the run.
struct Scenario {
    // What changes for a call. These may be combined.
    enum Change : uint8_t {
        buffered = 1 << 0,    // it does not wait for the receivers of its messages
        overlapped = 1 << 1,  // it does not wait for senders, roots or the holders of locks
        unblocked = 1 << 2,   // it does not wait for the other members of its collective
        pooled = 1 << 3,      // the `sharers` among those members divide their work before it evenly
        instant = 1 << 4,     // it takes no time of its own
        shortened = 1 << 5,   // the computation before it loses the share that `cuts` gives
    };

    std::map<uint32_t, uint8_t> changes;  // by the report's row
    uint8_t everywhere = 0;
    std::vector<bool> sharers;  // by rank
    std::vector<double> cuts;   // likewise
};

}  // namespace rankscope::report
