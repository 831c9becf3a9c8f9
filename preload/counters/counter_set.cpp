#include "preload/counters/counter_set.hpp"

#include <algorithm>
#include <map>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/reading_choice.hpp"
#include "preload/counters/sampled_event.hpp"
#include "preload/counters/sets.hpp"

namespace rankscope::counters {
namespace {

using Read = config::Counters::Read;

// Resolves each name once, whatever its letter case, and takes sets apart.
class EventList {
public:
    EventList(const config::Counters& config, std::vector<Event>& events)
        : names(config.presets), formulas(config.derived), formula_events(formulas.size()), events_(events) {}

    // The indices of the events that it needs. An uncore event has one for each socket.
    const std::vector<size_t>& add(const config::Text& name) {
        const auto [entry, is_new] = known_.try_emplace(lower_case(trimmed(name.value)));
        if (!is_new) return entry->second;
        if (const std::optional<Set> set = find_set(names, name.value))
            return entry->second = add(name, *set);
        for (const Event& part : split_by_socket(names.resolve(name))) {
            entry->second.push_back(events_.size());
            events_.push_back(part);
        }
        return entry->second;
    }

    std::vector<size_t> add(const std::vector<config::Text>& all) {
        std::vector<size_t> indices;
        for (const config::Text& name : all) std::ranges::copy(add(name), std::back_inserter(indices));
        return indices;
    }

    EventNames names;
    std::vector<config::Formula> formulas;  // the config's come first, and replace those of the sets
    std::vector<std::vector<size_t>> formula_events;

private:
    // A set of which nothing can be counted stands as one unavailable event, not as dozens.
    std::vector<size_t> add(const config::Text& name, Set set) {
        std::string obstacle;
        bool is_of_use = !set.events.empty();
        std::erase_if(set.metrics, [&](const Set::Metric& metric) {
            const std::string own = first_obstacle(metric.events);
            is_of_use |= own.empty();
            if (obstacle.empty()) obstacle = own;
            return metric.optional && !own.empty();
        });
        if (!is_of_use) {
            events_.push_back(unavailable_event(obstacle));
            events_.back().name = trimmed(name.value);
            events_.back().description = names.description_of(events_.back().name);
            return {events_.size() - 1};
        }
        std::vector<size_t> indices = add(set.events);
        for (const Set::Metric& metric : set.metrics) {
            if (std::ranges::count(formulas, metric.formula.name, &config::Formula::name) > 0) continue;
            formulas.push_back(metric.formula);
            std::ranges::copy(formula_events.emplace_back(add(metric.events)), std::back_inserter(indices));
        }
        return indices;
    }

    std::string first_obstacle(const std::vector<config::Text>& all) {
        for (const config::Text& name : all) {
            const auto [entry, is_new] = obstacles_.try_emplace(name.value);
            if (is_new) {
                Event event = names.resolve(name);
                admit(event, names.pmus());
                entry->second = event.unavailable_because;
            }
            if (!entry->second.empty()) return entry->second;
        }
        return "";
    }

    std::vector<Event>& events_;
    std::map<std::string, std::vector<size_t>> known_;
    std::map<std::string, std::string> obstacles_;
};

}  // namespace

CounterSet::CounterSet(const config::Counters& config, const Clock& clock)
    : clock_(clock), min_interval_us_(config.min_interval_us), budget_percent_(config.budget_percent) {
    if (!config.events || !config.events->empty()) choose_counted_events(config);
    if (config.sample_on) choose_sampled_event(config);
}

void CounterSet::choose_sampled_event(const config::Counters& config) {
    EventNames names(config.presets);
    const Event event = sampled_event(config.sample_on.value_or(config::Text{}), names);
    if (!event.available())
        return warnings_.push_back("cannot sample on " + event.name + ": " + event.unavailable_because);
    sampled_events_.push_back(event);
    definitions_.push_back({event.name, event.description, event.unit, "", "{}"});
    definitions_.back().role = journal::CounterDefinition::Role::sampled;
}

void CounterSet::choose_counted_events(const config::Counters& config) {
    EventList list(config, events_);
    if (config.events) {
        list.add(*config.events);
    } else {
        for (const DefaultEvent& own : default_events) list.add(config::Text{own.name, "the default events"});
    }
    for (size_t index = 0; index < config.derived.size(); ++index) {
        std::vector<config::Text> operands;
        for (const std::string& name : config.derived[index].events) {
            if (!config::is_wall_time(name)) operands.push_back({name, config.derived[index].text.place});
        }
        std::vector<size_t> needed = list.add(operands);
        list.formula_events[index] = std::move(needed);
    }
    formula_events_ = list.formula_events;

    for (Event& event : events_) {
        if (config.read != Read::system_call) {
            for_each_encoding(event, [&](Encoding& own) { list.names.pmus().request_user_access(own); });
        }
        admit(event, list.names.pmus());
        if (min_interval_us_ > 0 && event.is_polled() && !event.node_wide())
            event.add_caveat("stretches shorter than counters.min_interval_us cannot be told apart");
    }
    groups_ = form_groups(events_, formula_events_);
    if (const auto warning = choose_readings(groups_, config.read)) warnings_.push_back(*warning);
    definitions_ = define(events_, groups_, list.formulas, config, clock_.ns_per_tick());
    warn_of_unavailable(config.events ? 0 : std::size(default_events));
}

uint32_t CounterSet::hidden_cpu_time() const {
    for (size_t index = events_.size(); index < definitions_.size(); ++index) {
        if (definitions_[index].ns_per_tick > 0) return static_cast<uint32_t>(index);
    }
    return 0;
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
