#include "preload/counters/counter_set.hpp"

#include <algorithm>
#include <map>

#include "preload/counters/admission.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/event_names.hpp"
#include "preload/counters/text.hpp"

namespace rankscope::counters {
namespace {

using Read = config::Counters::Read;

// Resolves each name once, whatever its letter case.
class EventList {
public:
    EventList(const config::Counters& config, std::vector<Event>& events)
        : names(config.presets), events_(events) {}

    // The indices of the event's parts: one, or one for each socket.
    const std::vector<size_t>& add(const config::Text& name) {
        std::vector<size_t>& parts = known_[lower_case(trimmed(name.value))];
        if (!parts.empty()) return parts;
        for (const Event& part : split_by_socket(names.resolve(name))) {
            parts.push_back(events_.size());
            events_.push_back(part);
        }
        return parts;
    }

    EventNames names;

private:
    std::vector<Event>& events_;
    std::map<std::string, std::vector<size_t>> known_;
};

}  // namespace

CounterSet::CounterSet(const config::Counters& config, const Clock& clock)
    : clock_(clock), min_interval_us_(config.min_interval_us) {
    if (config.events && config.events->empty()) return;
    EventList list(config, events_);
    if (config.events) {
        for (const config::Text& name : *config.events) list.add(name);
    } else {
        for (const char* name : {"cycles", "instructions", "task-clock", "page-faults", "context-switches"}) {
            list.add({name, "the default events"});
        }
    }
    for (const config::Formula& formula : config.derived) {
        std::vector<size_t>& own = formula_events_.emplace_back();
        for (const std::string& name : formula.events) {
            for (size_t part : list.add({name, formula.text.place})) own.push_back(part);
        }
    }

    for (Event& event : events_) {
        if (config.read != Read::system_call) {
            for_each_encoding(event, [&](Encoding& own) { list.names.pmus().request_user_access(own); });
        }
        admit(event, list.names.pmus());
        if (min_interval_us_ > 0 && event.is_polled() && !event.node_wide()) {
            event.caveats.emplace_back(
                "with counters.min_interval_us, counts go to the region that is open at the next read");
        }
    }
    groups_ = form_groups(events_, formula_events_);
    choose_readings(config.read);
    definitions_ = define(events_, groups_, config, clock.ns_per_tick());
    warn_of_unavailable(config.events ? 0 : 2);
}

bool CounterSet::has_node_events() const {
    return std::any_of(events_.begin(), events_.end(),
                       [](const Event& event) { return event.available() && event.node_wide(); });
}

void CounterSet::choose_readings(Read wish) {
    bool has_core_group = false;
    bool possible = false;
    bool cheaper = false;
    for (PlannedGroup& group : groups_) {
        time_readings(group, wish != Read::system_call);
        has_core_group |= group.members[0].on_core_pmu;
        if (possible || !group.user_space_ns) continue;
        possible = true;
        cheaper = *group.user_space_ns < group.system_call_ns;
    }
    // One verdict serves all groups, since those of another core type cannot be timed from here.
    for (PlannedGroup& group : groups_) {
        group.in_user_space =
            group.members[0].on_core_pmu && possible && (cheaper || wish == Read::user_space);
    }
    if (wish == Read::user_space && has_core_group && !possible) {
        warnings_.emplace_back(
            "this machine does not let user space read counters, so read() is used; an administrator can "
            "allow "
            "it in /sys/bus/event_source/devices/cpu/rdpmc on x86, or with kernel.perf_user_access on Arm");
    }
}

// The first `optional` events are defaults that a machine may lack, unless a formula needs them.
void CounterSet::warn_of_unavailable(size_t optional) {
    std::map<std::string, std::vector<std::string>> names_by_cause;
    for (size_t index = 0; index < events_.size(); ++index) {
        const auto needs_it = [&](const std::vector<size_t>& own) {
            return std::count(own.begin(), own.end(), index) > 0;
        };
        const Event& event = events_[index];
        if (event.available()) continue;
        if (index < optional && std::none_of(formula_events_.begin(), formula_events_.end(), needs_it))
            continue;
        std::vector<std::string>& names = names_by_cause[event.unavailable_because];
        if (names.empty() || names.back() != event.name) names.push_back(event.name);
    }
    for (const auto& [cause, names] : names_by_cause) {
        warnings_.push_back("cannot count " + joined(names, ", ") + ": " + cause);
    }
}

}  // namespace rankscope::counters
