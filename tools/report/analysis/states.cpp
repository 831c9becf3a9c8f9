#include "tools/report/analysis/states.hpp"

namespace rankscope::report {

States::States(const Plan& plan, const Tables& tables, const RowMaps& maps)
    : plan_(plan), snapshots_(plan.snapshots.size()) {
    const auto locations = static_cast<uint32_t>(maps.size());
    states_.reserve(locations * snapshots_);
    for (uint32_t location = 0; location < locations; ++location) {
        const size_t first = states_.size();
        const std::vector<bool> covered_rows = plan.covered_rows(tables, location);
        tables.snapshot_rows.for_each(location, [&](const SnapshotRow& run) {
            states_.resize(first + run.end, {maps[location][run.row], location});
            is_covered_.resize(first + run.end, covered_rows[run.row]);
        });
        states_.resize(first + snapshots_, {none, location});
        is_covered_.resize(first + snapshots_, plan.covers_phase(none));
        tables.snapshot_waits.for_each(location, [&](const SnapshotWait& wait) {
            for (uint32_t snapshot = wait.begin; snapshot < wait.end; ++snapshot)
                states_[first + snapshot].root = wait.culprit;
        });
    }
    follow_chains(locations);
}

std::pair<uint32_t, uint32_t> States::between(double from, double to) const {
    const auto before = [&](double seconds) {
        return plan_.snapshots.before(plan_.definitions.begin +
                                      static_cast<Ticks>(seconds * plan_.definitions.ticks_per_second));
    };
    return {before(from), before(to)};
}

std::optional<Instance> States::longest_stay(uint32_t location, uint32_t wanted) const {
    uint32_t longest = 0;
    uint32_t last = 0;
    for (uint32_t snapshot = 0, length = 0; snapshot < snapshots_; ++snapshot) {
        length = row(location, snapshot) == wanted ? length + 1 : 0;
        if (length > longest) longest = length, last = snapshot;
    }
    if (longest == 0) return std::nullopt;
    return instance_of(plan_.definitions, location,
                       {plan_.snapshots[last + 1 - longest], plan_.span.clamp(plan_.snapshots[last + 1])});
}

// Each round halves every chain. Clocks that differ can make a circle, which ends wherever the rounds do.
void States::follow_chains(uint32_t locations) {
    bool changed = true;
    for (uint32_t reached = 1; changed && reached < locations; reached *= 2) {
        changed = false;
        for (uint32_t location = 0; location < locations; ++location) {
            for (uint32_t snapshot = 0; snapshot < snapshots_; ++snapshot) {
                uint32_t& awaited = states_[location * snapshots_ + snapshot].root;
                const uint32_t next = root(awaited, snapshot);
                changed = changed || next != awaited;
                awaited = next;
            }
        }
    }
}

}  // namespace rankscope::report
