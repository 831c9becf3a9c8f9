#include "preload/counters/event_names.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <utility>

#include "config/formula.hpp"
#include "config/text/text.hpp"
#include "preload/counters/admission.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/libpfm.hpp"

namespace rankscope::counters {
namespace {

constexpr size_t longest_name = 500;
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
    if (const std::vector<const Preset*> presets = definitions_of(lower); !presets.empty()) {
        if (presets[0]->kind != Preset::Kind::sum)
            throw BadName("it is a set or a formula, which takes no qualifier and cannot be part of a sum");
        return expand(*presets[0], depth);
    }
    std::optional<Event> event = plain(lower);
    if (!event) event = native(name);
    if (!event) refuse_unknown(name);
    pmus_.place(*event);
    if (event->counts_time()) event->unit = "ns";
    return *event;
}

// A preset of other CPUs is no mistake, and may have the vendor's name of an event that this one has too.
std::optional<Event> EventNames::native(const std::string& name) {
    const auto has_name = [&](const Preset& preset) {
        return strcasecmp(preset.name.c_str(), name.c_str()) == 0;
    };
    const bool is_preset = std::ranges::any_of(own_, has_name) || std::ranges::any_of(shipped(), has_name);
    std::optional<Event> event;
    try {
        if (!is_preset || for_this_cpu_) event = libpfm::find(name, pmus_);
    } catch (const BadName&) {
        if (!is_preset) throw;
    }
    if (event && event->available()) return event;
    if (auto named = for_this_cpu_ ? pmus_.find_named(lower_case(name)) : std::nullopt) return named;
    if (!is_preset) return event;
    event = unavailable_event(for_this_cpu_ && !pmus_.has_core()
                                  ? no_pmu
                                  : "the preset has no definition for this CPU (" + cpu() +
                                        "); add one in a file named by counters.presets");
    event->source = "preset";
    return event;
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

std::vector<const Preset*> EventNames::entries_of(const std::string& name) {
    std::vector<const Preset*> found;
    const auto search = [&](const std::vector<Preset>& presets) {
        for (const Preset& preset : presets) {
            if (strcasecmp(preset.name.c_str(), name.c_str()) == 0 && preset.serves(cpu()))
                found.push_back(&preset);
        }
    };
    search(own_);
    if (!default_event(lower_case(name))) search(shipped());
    return found;
}

std::vector<const Preset*> EventNames::definitions_of(const std::string& name) {
    std::vector<const Preset*> found = entries_of(trimmed(name));
    std::erase_if(found, [](const Preset* preset) { return preset->kind == Preset::Kind::description; });
    return found;
}

std::string EventNames::description_of(const std::string& name) {
    for (const Preset* preset : entries_of(name)) {
        if (!preset->description.empty()) return preset->description;
    }
    return "";
}

Event EventNames::expand(const Preset& preset, int depth) {
    preset.check_depth(depth);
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
    if (!preset.caveat.empty()) sum.add_caveat(preset.caveat);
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
    // perf's metrics, such as tma_memory_bound, and its duration_time have counterparts here.
    std::string stem = bare.substr(0, bare.find_first_of(":."));
    if (lower_case(stem).starts_with("tma_")) stem.erase(0, 4);
    if (stem == "duration_time" || config::is_wall_time(stem)) throw BadName("formulas have it as wall-time");
    const std::string advice = suggestion(stem, known);
    throw BadName("no such event" + (advice.empty() ? ";" : advice) +
                  " `rankscope events list` shows this machine's. For a name from `perf list`, give the form "
                  "PMU/event=N,umask=N/ that `perf list --details` shows under it");
}

std::vector<CatalogEntry> EventNames::preset_catalog(Preset::Kind kind) {
    std::vector<CatalogEntry> entries;
    for (const std::vector<Preset>* presets : {&std::as_const(own_), &shipped()}) {
        for (const Preset& preset : *presets) {
            const std::vector<const Preset*> all = definitions_of(preset.name);
            if (preset.kind != kind || all.empty() || all[0] != &preset) continue;
            entries.push_back({preset.name, kind == Preset::Kind::sum ? expand(preset, 0).description
                                                                      : description_of(preset.name)});
        }
    }
    return entries;
}

const std::vector<Preset>& EventNames::shipped() {
    if (!shipped_) shipped_ = shipped_presets();
    return *shipped_;
}

const std::string& EventNames::cpu() {
    if (cpu_.empty()) cpu_ = cpu_id() + cpu_revision();
    return cpu_;
}

}  // namespace rankscope::counters
