#pragma once

#include "config/counters.hpp"
#include "preload/counters/plan.hpp"
#include "writers/clock/clock.hpp"
#include "writers/journal/counter_definition.hpp"

namespace rankscope::counters {

// The counters of a process: what the config's names mean here, and how each thread will read them.
class CounterSet {
public:
    // Throws config::Error for a malformed or misspelt name. An event that cannot be counted is marked.
    CounterSet(const config::Counters& config, const Clock& clock);

    // All that were asked for, unavailable ones too. The first ones are those of events(), in order.
    const std::vector<journal::CounterDefinition>& definitions() const { return definitions_; }
    // One for each cause.
    const std::vector<std::string>& warnings() const { return warnings_; }
    // The definition of the CPU time that scaling needs where no event gives it, or 0.
    uint32_t hidden_cpu_time() const;
    // Whether one thread of each host should count for the node as well as for itself.
    bool has_node_events() const;

    const std::vector<Event>& events() const { return events_; }
    // That of counters.sample_on, if there is one.
    const std::vector<Event>& sampled_events() const { return sampled_events_; }
    const std::vector<PlannedGroup>& groups() const { return groups_; }
    // For each formula, the indices of its events. The config's own formulas come first.
    const std::vector<std::vector<size_t>>& formula_events() const { return formula_events_; }
    const Clock& clock() const { return clock_; }
    double min_interval_us() const { return min_interval_us_; }
    double budget_percent() const { return budget_percent_; }

private:
    void choose_counted_events(const config::Counters& config);
    void choose_sampled_event(const config::Counters& config);
    void warn_of_unavailable(size_t defaults);

    Clock clock_;
    double min_interval_us_;
    double budget_percent_;
    std::vector<Event> events_;
    std::vector<Event> sampled_events_;
    std::vector<std::vector<size_t>> formula_events_;
    std::vector<PlannedGroup> groups_;
    std::vector<journal::CounterDefinition> definitions_;
    std::vector<std::string> warnings_;
};

}  // namespace rankscope::counters
