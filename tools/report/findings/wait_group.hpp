#pragma once

#include "tools/report/model/report.hpp"

namespace rankscope::report {

// Wait states that have one cause, added up.
struct WaitGroup {
    // `states` are the report's, in its order, and not empty.
    WaitGroup(const Report& report, std::vector<uint32_t> states);

    // With the kind, place, culprit and cause of the group, and no words.
    Finding finding() const;
    // As in "Ranks 1-3 wait for 2.1 s in all, there and in 2 other calls."
    std::string who_waits() const;
    // As in "The extra time is in the body of ...". Empty if no code is known.
    std::string where_caused() const;

    double time_in(WaitKind kind) const { return by_kind[index_of(kind)]; }

    const Report& report;
    std::vector<uint32_t> states;
    const WaitState& longest;
    double time = 0;
    double cost = 0;
    std::array<double, wait_kinds> by_kind{};
    std::vector<double> by_rank;
    // These are sorted, the largest first.
    std::vector<Share> waiters;   // locations
    std::vector<Share> culprits;  // likewise
    std::vector<Share> code;      // rows
};

}  // namespace rankscope::report
