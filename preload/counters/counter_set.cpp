#include "preload/counters/counter_set.hpp"

#include <algorithm>
#include <map>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/event_names.hpp"
#include "preload/counters/reading_choice.hpp"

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
        for (const DefaultEvent& own : default_events) list.add({own.name, "the default events"});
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
            event.add_caveat(
                "with counters.min_interval_us, counts go to the region that is open at the next read");
        }
    }
    groups_ = form_groups(events_, formula_events_);
    if (const auto warning = choose_readings(groups_, config.read)) warnings_.push_back(*warning);
    definitions_ = define(events_, groups_, config, clock.ns_per_tick());
    warn_of_unavailable(config.events ? 0 : std::size(default_events));
}

bool CounterSet::has_node_events() const {
    return std::any_of(events_.begin(), events_.end(),
                       [](const Event& event) { return event.available() && event.node_wide(); });
}

// The first `defaults` events were not asked for. A machine may lack their PMU, unless a formula needs them.
void CounterSet::warn_of_unavailable(size_t defaults) {
    std::map<std::string, std::vector<std::string>> names_by_cause;
    for (size_t index = 0; index < events_.size(); ++index) {
        const auto needs_it = [&](const std::vector<size_t>& own) {
            return std::count(own.begin(), own.end(), index) > 0;
        };
        const Event& event = events_[index];
        if (event.available()) continue;
        if (index < defaults && !event.always_runs() &&
            std::none_of(formula_events_.begin(), formula_events_.end(), needs_it))
            continue;
        std::vector<std::string>& names = names_by_cause[event.unavailable_because];
        if (names.empty() || names.back() != event.name) names.push_back(event.name);
    }
    for (const auto& [cause, names] : names_by_cause) {
        warnings_.push_back("cannot count " + joined(names, ", ") + ": " + cause);
    }
}

}  // namespace rankscope::counters
