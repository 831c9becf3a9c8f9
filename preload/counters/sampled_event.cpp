#include "preload/counters/sampled_event.hpp"

#include "preload/counters/admission.hpp"

namespace rankscope::counters {
namespace {

constexpr size_t most_rings = 8;

std::string obstacle_to_sampling(const Event& event) {
    if (event.node_wide()) return "it belongs to no thread";
    if (event.counts_time()) return "time is sampled anyway";
    size_t rings = 0;
    for (const Term& term : event.terms) {
        if (term.weight < 0) return "it subtracts one event from another; choose one of them";
        if (term.encodings[0].needs_slots) return "Intel's top-down events take no samples";
        rings += term.encodings.size();
    }
    return rings > most_rings ? "it is a sum of more than 8 events" : "";
}

}  // namespace

Event sampled_event(const config::Text& name, EventNames& names) {
    Event event = names.resolve(name);
    if (event.available()) event.unavailable_because = obstacle_to_sampling(event);
    admit(event, names.pmus(), Use::sampling);
    return event;
}

}  // namespace rankscope::counters
