#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// What every location was doing at every snapshot.
class States {
public:
    States(const Plan& plan, const Tables& tables, const RowMaps& maps);

    // A row of the report. None before the location's first event and after its last.
    uint32_t row(uint32_t location, uint32_t snapshot) const {
        return states_[location * snapshots_ + snapshot].row;
    }
    // The location itself if it was not waiting, and else the end of the chain of who waited for whom.
    uint32_t root(uint32_t location, uint32_t snapshot) const {
        return states_[location * snapshots_ + snapshot].root;
    }
    // False outside the named phase that the report is cut to.
    bool is_covered(uint32_t location, uint32_t snapshot) const {
        return is_covered_[location * snapshots_ + snapshot];
    }
    // The snapshots from one time to another, in seconds since the start of the trace: the first and the end.
    std::pair<uint32_t, uint32_t> between(double from, double to) const;
    // The longest run of snapshots at which the location was in the row.
    std::optional<Instance> longest_stay(uint32_t location, uint32_t row) const;

private:
    struct State {
        uint32_t row;
        uint32_t root;
    };

    void follow_chains(uint32_t locations);

    const Plan& plan_;
    size_t snapshots_;
    std::vector<State> states_;
    std::vector<bool> is_covered_;
};

}  // namespace rankscope::report
