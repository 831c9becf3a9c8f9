#include "preload/counters/counter_set.hpp"

#include "preload/counters/definition.hpp"
#include "preload/counters/event_names.hpp"
#include "preload/counters/refusal.hpp"
#include "preload/counters/switch_log.hpp"

namespace rankscope::counters {
namespace {

std::optional<Refusal> try_to_open(perf_event_attr attr) {
    try {
        attr.disabled = 1;
        const Descriptor trial(attr);
        return std::nullopt;
    } catch (const Refusal& refusal) {
        return refusal;
    }
}

void admit(Event& event) {
    if ((event.counts_time() || event.is_software(PERF_COUNT_SW_CONTEXT_SWITCHES)) &&
        !try_to_open(SwitchLog::attr())) {
        event.reading = Reading::switch_log;
        return;
    }
    if (event.counts_faults()) event.reading = Reading::fault_ring;
    perf_event_attr& attr = event.encodings[0].attr;
    auto refusal = try_to_open(attr);
    if (refusal && refusal->error == EACCES && !event.levels_named && !event.happens_in_kernel()) {
        attr.exclude_kernel = attr.exclude_hv = 1;
        event.caveat = "user level only";
        refusal = try_to_open(attr);
    }
    if (refusal) event.unavailable_because = explain(*refusal, attr);
}

}  // namespace

CounterSet::CounterSet(const config::Counters& config, const Clock& clock) : clock_(clock) {
    const std::vector<config::Text> defaults = {{"cycles", ""},
                                                {"instructions", ""},
                                                {"task-clock", ""},
                                                {"page-faults", ""},
                                                {"context-switches", ""}};
    for (const config::Text& name : config.events.value_or(defaults)) {
        try {
            events_.push_back(resolve(name.value));
        } catch (const BadName& error) {
            throw config::Error(name.place, "event '" + name.value + "': " + error.what());
        }
    }
    for (Event& event : events_) {
        if (event.available()) admit(event);
        definitions_.push_back(define(event));
        if (event.counts_time() && event.reading == Reading::switch_log) {
            definitions_.back().ns_per_tick = clock.ns_per_tick();
        }
        if (!event.available() && (config.events || event.is_software())) {
            warnings_.push_back("cannot count " + event.name + ": " + event.unavailable_because);
        }
    }
}

}  // namespace rankscope::counters
