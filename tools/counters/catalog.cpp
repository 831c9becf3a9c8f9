#include "tools/counters/catalog.hpp"

#include <algorithm>
#include <cstdio>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/counter_set.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/event_names.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/libpfm.hpp"

namespace rankscope::tools {
namespace {

using namespace counters;

bool mentions_all(const CatalogEntry& entry, const std::vector<std::string>& words) {
    const std::string text = lower_case(entry.name + " " + entry.description);
    return std::all_of(words.begin(), words.end(), [&](const std::string& word) {
        return text.find(lower_case(word)) != std::string::npos;
    });
}

// Nothing for an entry that needs further masks or values before it can be tried.
std::optional<Event> tried(EventNames& names, const CatalogEntry& entry) {
    try {
        Event event = names.resolve({entry.name, ""});
        admit(event, names.pmus());
        return event;
    } catch (const config::Error&) {
        return std::nullopt;
    }
}

void print_field(const char* label, const std::string& value) {
    if (!value.empty()) std::printf("  %-12s %s\n", label, value.c_str());
}

void print_meaning(const Event& event) {
    std::printf("%s\n", event.name.c_str());
    print_field("meaning", event.description);
    print_field("source", event.source);
    if (event.unit != "#") print_field("unit", event.unit);
    if (event.scale != 1) std::printf("  %-12s %g per count\n", "scale", event.scale);
    for (const Term& term : event.terms) {
        print_field(&term == event.terms.data() ? "counts" : "plus",
                    (term.weight != 1 ? std::to_string(term.weight) + " * " : "") + term.name);
        for (const Encoding& encoding : term.encodings) {
            const std::string cpu = encoding.cpu >= 0 ? " on CPU " + std::to_string(encoding.cpu) : "";
            print_field("", encoding.pmu + cpu + ": " + describe(opened_attr(event, encoding)));
        }
    }
    if (!event.terms.empty()) {
        print_field("levels", counted_levels(event));
        print_field("scope", !event.node_wide() ? "thread"
                             : event.socket < 0 ? "node"
                                                : "socket " + std::to_string(event.socket));
    }
    for (const std::string& caveat : event.caveats) print_field("caveat", caveat);
    print_field("unavailable", event.unavailable_because);
}

}  // namespace

bool list_events(const config::Counters& config, const std::vector<std::string>& words,
                 bool unavailable_too) {
    EventNames names(config.presets);
    const std::pair<const char*, std::vector<CatalogEntry>> sections[] = {
        {"Presets", names.preset_catalog()},
        {"Generic and native events", libpfm::catalog()},
        {"Events that the PMUs name", names.pmus().catalog()}};
    size_t shown = 0;
    size_t hidden = 0;
    for (const auto& [title, entries] : sections) {
        const size_t shown_before = shown;
        for (const CatalogEntry& entry : entries) {
            if (!mentions_all(entry, words)) continue;
            const std::optional<Event> event = tried(names, entry);
            const bool unavailable = event && !event->available();
            if (unavailable && !unavailable_too) {
                ++hidden;
                continue;
            }
            if (shown++ == shown_before) std::printf("%s%s\n", shown_before > 0 ? "\n" : "", title);
            const char* mark = unavailable ? "[unavailable] " : event ? "" : "[needs more masks or values] ";
            std::printf("  %-32s %s%s\n", entry.name.c_str(), mark, entry.description.c_str());
        }
    }
    if (shown == 0) std::printf("No event that this machine can count matches.\n");
    if (hidden > 0) {
        std::printf(
            "\n%zu more cannot be counted here. --all lists them, and `rankscope events explain` says why.\n",
            hidden);
    }
    return shown > 0;
}

void explain_events(const config::Counters& config, const std::string& cpu) {
    if (!cpu.empty()) {
        EventNames names(config.presets, cpu);
        for (const config::Text& name : *config.events) print_meaning(names.resolve(name));
        return;
    }
    const CounterSet set(config, Clock());
    for (const Event& event : set.events()) {
        print_meaning(event);
        if (event.available()) print_field("read by", way_of_reading(event, set.groups()));
    }
}

}  // namespace rankscope::tools
