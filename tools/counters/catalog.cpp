#include "tools/counters/catalog.hpp"

#include <algorithm>
#include <cstdio>
#include <set>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/counter_set.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/event_names.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/libpfm.hpp"
#include "preload/counters/sets.hpp"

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
        // A set is of use if its first formula is.
        const std::optional<Set> set = find_set(names, entry.name);
        const bool has_formula = set && !set->metrics.empty() && !set->metrics[0].events.empty();
        Event event = names.resolve(has_formula ? set->metrics[0].events[0] : config::Text{entry.name, ""});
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
        const int64_t weight = std::abs(term.weight);
        print_field(term.weight < 0               ? "minus"
                    : &term == event.terms.data() ? "counts"
                                                  : "plus",
                    (weight != 1 ? std::to_string(weight) + " * " : "") + term.name);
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

// Prints the formulas of the sets among `names`, and returns the events that all the names stand for.
std::vector<config::Text> print_sets(EventNames& known, const std::vector<config::Text>& names) {
    std::vector<config::Text> events;
    std::set<std::string> seen;
    const auto add = [&](const config::Text& event) {
        if (seen.insert(event.value).second) events.push_back(event);
    };
    for (const config::Text& name : names) {
        const std::optional<Set> set = find_set(known, name.value);
        if (!set) {
            events.push_back(name);
            continue;
        }
        if (known.definitions_of(name.value)[0]->kind == Preset::Kind::set) {
            std::printf("%s\n", name.value.c_str());
            print_field("set", known.description_of(name.value));
            if (!set->ran_on_hardware) print_field("caveat", "this set was never run on real hardware");
        }
        std::ranges::for_each(set->events, add);
        for (const Set::Metric& metric : set->metrics) {
            std::printf("%s\n", metric.formula.name.c_str());
            print_field("meaning", metric.description);
            print_field("formula", metric.formula.text.value);
            print_field("source",
                        metric.source + (metric.source.empty() ? "" : ", in ") + metric.formula.text.place);
            print_field("caveat", metric.caveat);
            if (metric.optional) print_field("optional", "left out where its events cannot be counted");
            std::ranges::for_each(metric.events, add);
        }
    }
    return events;
}

}  // namespace

bool list_events(const config::Counters& config, const std::vector<std::string>& words,
                 bool unavailable_too) {
    EventNames names(config.presets);
    const std::pair<const char*, std::vector<CatalogEntry>> sections[] = {
        {"Sets", names.preset_catalog(Preset::Kind::set)},
        {"Formulas", names.preset_catalog(Preset::Kind::formula)},
        {"Presets", names.preset_catalog(Preset::Kind::sum)},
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
    EventNames names(config.presets, cpu);
    const std::vector<config::Text> events = print_sets(names, *config.events);
    if (!cpu.empty()) {
        for (const config::Text& name : events) print_meaning(names.resolve(name));
        return;
    }
    const CounterSet set(config, Clock());
    for (const Event& event : set.events()) {
        print_meaning(event);
        if (event.available()) print_field("read by", way_of_reading(event, set.groups()));
    }
}

}  // namespace rankscope::tools
