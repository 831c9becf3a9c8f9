#include "preload/counters/definition.hpp"

#include <nlohmann/json.hpp>

namespace rankscope::counters {

journal::CounterDefinition define(const Event& event) {
    nlohmann::json details = {{"source", event.source}, {"canonical", event.canonical}};
    for (const Encoding& encoding : event.encodings) {
        details["encodings"].push_back({{"type", encoding.attr.type}, {"config", encoding.attr.config}});
    }
    if (!event.caveat.empty()) details["caveat"] = event.caveat;
    return {event.name, event.description, event.unit, event.unavailable_because, details.dump()};
}

}  // namespace rankscope::counters
