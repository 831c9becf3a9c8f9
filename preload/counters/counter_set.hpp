#pragma once

#include "config/counters.hpp"
#include "preload/clock/clock.hpp"
#include "preload/counters/event.hpp"
#include "writers/journal/counter_definition.hpp"

namespace rankscope::counters {

// The counters of a process: what the config's names mean here, and how each thread will read them.
class CounterSet {
public:
    // Throws config::Error for a malformed or misspelt name. An event that cannot be counted is marked.
    CounterSet(const config::Counters& config, const Clock& clock);

    // All that were asked for, unavailable ones too.
    const std::vector<journal::CounterDefinition>& definitions() const { return definitions_; }
    const std::vector<std::string>& warnings() const { return warnings_; }

    const std::vector<Event>& events() const { return events_; }
    const Clock& clock() const { return clock_; }

private:
    Clock clock_;
    std::vector<Event> events_;
    std::vector<journal::CounterDefinition> definitions_;
    std::vector<std::string> warnings_;
};

}  // namespace rankscope::counters
