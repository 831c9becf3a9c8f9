#include "preload/counters/polled_counters.hpp"

namespace rankscope::counters {

PolledCounters::PolledCounters(const CounterSet& set, bool node_wide,
                               const std::function<size_t(size_t)>& add_member,
                               const std::function<void(const Refusal&, const Encoding&)>& refused)
    : interval_(static_cast<uint64_t>(read_interval_us(node_wide, set.min_interval_us()) * 1000 /
                                      set.clock().ns_per_tick())) {
    std::vector<const GroupReading*> opened;
    groups_.reserve(set.groups().size());
    for (const PlannedGroup& planned : set.groups()) {
        opened.push_back(nullptr);
        if (planned.node_wide() != node_wide) continue;
        try {
            opened.back() = &groups_.emplace_back(planned).totals();
        } catch (const Refusal& refusal) {
            refused(refusal, planned.members[0]);
        }
    }

    std::vector<bool> enlisted(set.definitions().size());
    for (size_t index = 0; index < set.events().size(); ++index) {
        const std::vector<size_t> needed = groups_of(set.events()[index]);
        const auto is_open = [&](size_t group) { return opened[group] != nullptr; };
        if (needed.empty() || !std::all_of(needed.begin(), needed.end(), is_open)) continue;

        Output& output = outputs_.emplace_back(Output{add_member(index), {}, {}});
        for (const Term& term : set.events()[index].terms) {
            Addend& addend = output.addends.emplace_back(Addend{{}, term.weight, term.scalable, {}});
            for (const Encoding& own : term.encodings)
                addend.sources.push_back({opened[own.group], own.member});
        }
        if (const uint32_t times = set.definitions()[index].time_enabled_index;
            times != 0 && !enlisted[times]) {
            enlisted[times] = true;
            output.times_slot = add_member(times);
            add_member(times + 1);
        }
        due_ = 0;
    }
}

void PolledCounters::read(uint64_t now, uint64_t* values) {
    if (outputs_.empty()) return;
    due_ = now + interval_;
    for (LastingGroup& group : groups_) group.read();
    for (Output& output : outputs_) {
        uint64_t total = 0;
        uint64_t least_enabled = UINT64_MAX;
        uint64_t least_running = UINT64_MAX;
        for (Addend& addend : output.addends) {
            // Core types take turns, so their counts and running times add up, and nothing is missed.
            uint64_t count = 0;
            uint64_t running = 0;
            uint64_t enabled = UINT64_MAX;
            for (const Source& source : addend.sources) {
                count += source.group->count(source.member);
                running += source.group->running_ns();
                enabled = std::min(enabled, source.group->enabled_ns());
            }
            total += addend.weight * addend.estimate.update(count, addend.scalable ? enabled : 0, running);
            least_enabled = std::min(least_enabled, enabled);
            least_running = std::min({least_running, running, enabled});
        }
        values[output.slot] = total;
        if (!output.times_slot) continue;
        // The page's times may lag behind those of an earlier read().
        uint64_t* times = values + *output.times_slot;
        times[0] = std::max(times[0], least_enabled);
        times[1] = std::max(times[1], least_running);
    }
}

}  // namespace rankscope::counters
