#include "tools/report/summary/states.hpp"

namespace rankscope::report {

States::States(const Plan& plan, const Tables& tables, const RowMaps& maps)
    : instants_(plan.instants.size()) {
    const auto locations = static_cast<uint32_t>(maps.size());
    states_.reserve(locations * instants_);
    for (uint32_t location = 0; location < locations; ++location) {
        const size_t first = states_.size();
        tables.runs.for_each(tables.runs.chunks(location), [&](const Run& run) {
            states_.resize(first + run.end, {maps[location][run.row], location});
        });
        states_.resize(first + instants_, {none, location});
        tables.sampled_waits.for_each(tables.sampled_waits.chunks(location), [&](const SampledWait& wait) {
            for (uint32_t instant = wait.begin; instant < wait.end; ++instant)
                states_[first + instant].root = wait.culprit;
        });
    }
    follow_chains(locations);
}

// Each round halves every chain. Clocks that differ can make a circle, which ends wherever the rounds do.
void States::follow_chains(uint32_t locations) {
    bool changed = true;
    for (uint32_t reached = 1; changed && reached < locations; reached *= 2) {
        changed = false;
        for (uint32_t location = 0; location < locations; ++location) {
            for (uint32_t instant = 0; instant < instants_; ++instant) {
                uint32_t& awaited = states_[location * instants_ + instant].root;
                const uint32_t next = root(awaited, instant);
                changed = changed || next != awaited;
                awaited = next;
            }
        }
    }
}

}  // namespace rankscope::report
