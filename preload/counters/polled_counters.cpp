#include "preload/counters/polled_counters.hpp"

namespace rankscope::counters {
namespace {

constexpr double budget_memory_ns = 100e6;
constexpr double recording_ns_per_value = 5;
// A reading still counts as that of its last stretch alone if the earlier ones took this little of its time.
constexpr uint64_t negligible_one_in = 32;

uint64_t ticks(double ns, const Clock& clock) {
    return static_cast<uint64_t>(ns / clock.ns_per_tick());
}

}  // namespace

PolledCounters::PolledCounters(const CounterSet& set, bool node_wide,
                               const std::function<size_t(size_t)>& add_member,
                               const std::function<void(const Refusal&, const Encoding&)>& refused)
    : clock_(set.clock()),
      budget_(set.budget_percent(), ticks(budget_memory_ns, clock_)),
      interval_(ticks(read_interval_us(node_wide, set.min_interval_us()) * 1000, clock_)) {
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
    const auto enlist = [&](size_t definition) -> std::optional<size_t> {
        if (enlisted[definition]) return std::nullopt;
        enlisted[definition] = true;
        recording_cost_ += ticks(recording_ns_per_value, clock_);
        return add_member(definition);
    };
    for (size_t index = 0; index < set.events().size(); ++index) {
        const Event& event = set.events()[index];
        const std::vector<size_t> needed = groups_of(event);
        const auto is_open = [&](size_t group) { return opened[group] != nullptr; };
        if (needed.empty() || !std::all_of(needed.begin(), needed.end(), is_open)) continue;

        Output& output = outputs_.emplace_back(Output{enlist(index).value()});
        for (const Term& term : event.terms) {
            Addend& addend = output.addends.emplace_back(Addend{{}, term.weight, term.scalable});
            for (const Encoding& own : term.encodings)
                addend.sources.push_back({opened[own.group], own.member});
        }
        if (const uint32_t times = set.definitions()[index].time_enabled_index; times != 0) {
            output.times_slot = enlist(times);
            enlist(times + 1);
        }
        for (const MeasuredPart& part : event.parts) {
            const std::optional<size_t> slot = enlist(part.count_index);
            for (size_t term : part.terms) output.addends[term].measured_slot = slot;
            output.addends[part.terms[0]].measured_time_slot = enlist(part.time_index);
        }
        due_ = 0;
    }
}

void PolledCounters::read(uint64_t now, uint64_t skipped_at, uint64_t* values) {
    if (outputs_.empty()) return;
    const bool is_one_stretch =
        skipped_at <= read_at_ || (skipped_at - read_at_) * negligible_one_in <= now - read_at_;
    read_at_ = now;
    read_groups();
    for (Output& output : outputs_) update(output, is_one_stretch, values);
    const uint64_t cost = std::max(clock_.now(), now) - now + recording_cost_;
    due_ = std::max(now + interval_, budget_.spend(now, cost));
}

// All groups are enabled equally long, so one that is on the PMU can tell the others how long they waited.
void PolledCounters::read_groups() {
    std::optional<uint64_t> elapsed_ns;
    for (LastingGroup& group : groups_) {
        if (const auto own = group.read()) elapsed_ns = own;
    }
    for (LastingGroup& group : groups_) {
        if (!group.is_waiting()) continue;
        if (elapsed_ns) {
            group.add_waiting_time(*elapsed_ns);
        } else {
            elapsed_ns = group.read_by_system_call();
        }
    }
}

void PolledCounters::update(Output& output, bool is_one_stretch, uint64_t* values) {
    int64_t total = 0;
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
        total += addend.weight *
                 static_cast<int64_t>(addend.estimate.update(count, addend.scalable ? enabled : 0, running));
        least_enabled = std::min(least_enabled, enabled);
        least_running = std::min({least_running, running, enabled});

        // The page's figures may lag behind those of an earlier read().
        count = std::max(count, addend.count);
        running = std::max(running, addend.running_ns);
        if (is_one_stretch && addend.measured_slot)
            values[*addend.measured_slot] += std::abs(addend.weight) * (count - addend.count);
        if (is_one_stretch && addend.measured_time_slot)
            values[*addend.measured_time_slot] += running - addend.running_ns;
        addend.count = count;
        addend.running_ns = running;
    }
    // A difference of events could fall, and a running total must not.
    values[output.slot] = static_cast<uint64_t>(std::max(static_cast<int64_t>(values[output.slot]), total));
    if (!output.times_slot) return;
    uint64_t* times = values + *output.times_slot;
    times[0] = std::max(times[0], least_enabled);
    times[1] = std::max(times[1], least_running);
}

}  // namespace rankscope::counters
