#include "preload/counters/event_names.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/libpfm.hpp"

namespace rankscope::counters {
namespace {

constexpr size_t longest_name = 500;
constexpr int deepest_preset = 8;
constexpr size_t most_terms = 1024;

std::optional<Event> default_event(const std::string& name) {
    for (const DefaultEvent& generic : default_events) {
        if (name != generic.name) continue;
        perf_event_attr attr{};
        attr.type = generic.type;
        attr.config = generic.config;
        return single_event(name, attr, "kernel", generic.description);
    }
    return std::nullopt;
}

// The form is "rHEX[:config1=N][:config2=N]".
std::optional<Event> raw_event(const std::string& name) {
    if (!name.starts_with('r')) return std::nullopt;
    const std::vector<std::string> parts = split(name.substr(1), ':');
    const auto code = parse_number(parts[0].starts_with("0x") ? parts[0] : "0x" + parts[0]);
    if (!code) return std::nullopt;
    perf_event_attr attr{};
    attr.type = PERF_TYPE_RAW;
    attr.config = *code;
    for (auto part = parts.begin() + 1; part != parts.end(); ++part) {
        const std::vector<std::string> sides = split(*part, '=');
        const auto value = parse_number(sides.back());
        if (sides.size() != 2 || !value || (sides[0] != "config1" && sides[0] != "config2")) {
            throw BadName("a raw code takes :config1=N, :config2=N and privilege levels, not '" + *part +
                          "'");
        }
        (sides[0] == "config1" ? attr.config1 : attr.config2) = *value;
    }
    return single_event(name, attr, "raw code", "A raw event of the CPU");
}

// These would have to be read, or scaled, in different ways.
bool can_be_added(const Event& a, const Event& b) {
    return a.node_wide() == b.node_wide() && a.unit == b.unit && a.scale == b.scale && !a.always_runs() &&
           !b.always_runs() && counted_levels(a) == counted_levels(b);
}

}  // namespace

EventNames::EventNames(const std::vector<config::Text>& preset_files, std::string cpu)
    : own_(read_presets(preset_files)), cpu_(std::move(cpu)), for_this_cpu_(cpu_.empty()) {}

Event EventNames::resolve(const config::Text& name) {
    if (name.value.size() > longest_name) {
        throw config::Error(name.place,
                            fmt::format("an event's name may have at most {} characters", longest_name));
    }
    Event event = qualified(name, 0);
    event.name = trimmed(name.value);
    return event;
}

Event EventNames::qualified(const config::Text& name, int depth) try {
    std::string bare = trimmed(name.value);
    const Levels levels(bare);
    Event event = unqualified(bare, depth);
    levels.apply_to(event);
    return event;
} catch (const BadName& error) {
    throw config::Error(name.place, "event '" + name.value + "': " + error.what());
}

Event EventNames::unqualified(const std::string& name, int depth) {
    const std::string lower = lower_case(name);
    std::optional<Event> own = preset(own_, lower, depth);
    if (own && own->available()) return *own;
    std::optional<Event> event = plain(lower);
    if (!event) {
        if (auto shipped_event = preset(shipped(), lower, depth)) return *shipped_event;
        event = libpfm::find(name, pmus_);
    }
    if (!event && own) return *own;
    if (!event) refuse_unknown(name);
    pmus_.place(*event);
    if (event->counts_time()) event->unit = "ns";
    return *event;
}

std::optional<Event> EventNames::plain(const std::string& name) const {
    const std::vector<std::string> parts = split(name, '/');
    if (parts.size() == 1) {
        if (name.find(',') != std::string::npos) throw BadName("give each event as a string of its own");
        const auto event = default_event(name);
        return event ? event : raw_event(name);
    }
    if (parts.size() != 3 || parts[0].empty() || parts[1].empty() || !parts[2].empty()) {
        throw BadName("write a PMU's event as PMU/NAME/ or PMU/event=N,umask=N/, then any of u, k and h");
    }
    return pmus_.encode(parts[0], parts[1]);
}

std::optional<Event> EventNames::preset(const std::vector<Preset>& presets, const std::string& name,
                                        int depth) {
    std::optional<Event> elsewhere;
    for (const Preset& preset : presets) {
        if (lower_case(preset.name) != name) continue;
        if (preset.serves(cpu())) return expand(preset, depth);
        elsewhere = unavailable_event(for_this_cpu_ && !pmus_.has_core()
                                          ? no_pmu
                                          : "the preset has no definition for this CPU (" + cpu() +
                                                "); add one in a file named by counters.presets");
        elsewhere->source = "preset";
    }
    return elsewhere;
}

Event EventNames::expand(const Preset& preset, int depth) {
    if (depth == deepest_preset)
        throw config::Error(preset.place,
                            fmt::format("presets nest at most {} deep, and not in a circle", deepest_preset));
    Event sum;
    for (const Preset::Addend& addend : preset.sum) {
        Event part = qualified({addend.event, preset.place}, depth + 1);
        if (!part.available()) return part;
        for (Term& term : part.terms) {
            term.weight *= addend.weight;
            if (!addend.label.empty()) term.name = addend.label;
        }
        if (sum.terms.empty()) {
            sum = part;
        } else if (can_be_added(sum, part) && sum.terms.size() + part.terms.size() <= most_terms) {
            sum.terms.insert(sum.terms.end(), part.terms.begin(), part.terms.end());
            for (const std::string& caveat : part.caveats) sum.add_caveat(caveat);
        } else {
            throw config::Error(preset.place,
                                fmt::format("a preset adds up to {} hardware events of one scope, unit and "
                                            "privilege level; use a formula for anything else",
                                            most_terms));
        }
        if (part.always_runs() && addend.weight != 1)
            throw config::Error(preset.place, "only hardware events take a weight");
    }
    if (!preset.description.empty()) sum.description = preset.description;
    if (!sum.source.starts_with("preset") || !preset.origin.empty()) {
        sum.source = "preset, " + preset.place + (preset.origin.empty() ? "" : ", from " + preset.origin);
    }
    if (!preset.ran_on_hardware) sum.add_caveat("this preset was never run on real hardware");
    return sum;
}

void EventNames::refuse_unknown(const std::string& name) {
    std::vector<std::string> known;
    known.reserve(own_.size() + shipped().size());
    for (const Preset& preset : own_) known.push_back(preset.name);
    for (const Preset& preset : shipped()) known.push_back(preset.name);
    for (const std::string& native : libpfm::all_names()) known.push_back(native);
    const size_t prefix = name.find("::");
    const std::string bare = name.substr(prefix == std::string::npos ? 0 : prefix + 2);
    const std::string advice = suggestion(bare.substr(0, bare.find_first_of(":.")), known);
    throw BadName("no such event" +
                  (advice.empty() ? "; `rankscope events list` shows this machine's" : advice));
}

std::vector<CatalogEntry> EventNames::preset_catalog() {
    std::vector<Preset> all = own_;
    all.insert(all.end(), shipped().begin(), shipped().end());
    std::vector<CatalogEntry> entries;
    for (const Preset& preset : all) {
        const auto same = [&](const CatalogEntry& entry) { return entry.name == preset.name; };
        if (!preset.serves(cpu()) || std::any_of(entries.begin(), entries.end(), same)) continue;
        entries.push_back({preset.name, expand(preset, 0).description});
    }
    return entries;
}

const std::vector<Preset>& EventNames::shipped() {
    if (!shipped_) shipped_ = shipped_presets();
    return *shipped_;
}

const std::string& EventNames::cpu() {
    if (cpu_.empty()) cpu_ = cpu_id();
    return cpu_;
}

}  // namespace rankscope::counters
