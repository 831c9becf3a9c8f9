#include "preload/counters/pmus.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <map>

#include "preload/counters/text.hpp"

namespace rankscope::counters {
namespace {

constexpr const char* devices = "/sys/bus/event_source/devices/";

std::string without_number(const std::string& name) {
    const size_t last = name.rfind('_');
    return last != std::string::npos && parse_number(name.substr(last + 1)) ? name.substr(0, last) : name;
}

bool answers_to(const Pmu& pmu, const std::string& typed) {
    const std::string name = lower_case(pmu.name);
    const std::string family = without_number(name);
    return typed == name || typed == family || "uncore_" + typed == name || "uncore_" + typed == family;
}

std::optional<std::string> find_ignoring_case(const std::vector<std::string>& names,
                                              const std::string& typed) {
    for (const std::string& name : names) {
        if (lower_case(name) == typed) return name;
    }
    return std::nullopt;
}

// Files such as energy-pkg.scale only describe an event.
std::vector<std::string> named_events(const Pmu& pmu) {
    std::vector<std::string> names = files_in(pmu.path("events"));
    std::erase_if(names, [](const std::string& name) { return name.find('.') != std::string::npos; });
    return names;
}

__u64* config_word(perf_event_attr& attr, std::string_view name) {
    if (name == "config") return &attr.config;
    if (name == "config1") return &attr.config1;
    return name == "config2" ? &attr.config2 : nullptr;
}

// Spreads a value over the bits that a format such as "config:0-7,32-35" gives.
void set_field(perf_event_attr& attr, const std::string& field, const std::string& format, uint64_t value) {
    const std::vector<std::string> parts = split(format, ':');
    __u64* word = config_word(attr, parts[0]);
    if (word == nullptr)
        throw BadName("'" + field + "' lies in " + parts[0] + ", which rankscope cannot set");
    const std::vector<int> bits = parse_ranges(parts.back());
    for (int bit : bits) {
        *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
        value >>= 1;
    }
    if (value != 0) throw BadName("'" + field + "' has only " + std::to_string(bits.size()) + " bits");
}

void take_unit(const Pmu& pmu, const std::string& named_event, Event& event) {
    const std::string path = pmu.path("events/" + named_event);
    const std::string scale = kernel_setting(path + ".scale");
    std::from_chars(scale.data(), scale.data() + scale.size(), event.scale);
    if (const std::string unit = kernel_setting(path + ".unit"); !unit.empty()) event.unit = unit;
    if (kernel_setting(path + ".snapshot") == "1") {
        event.unavailable_because = "it is a momentary level, and rankscope records running totals";
    }
}

// Later terms win. A named event stands for its own terms, and leaves "?" where it wants a value.
perf_event_attr encode_terms(const Pmu& pmu, const std::string& terms, Event& event) {
    const std::vector<std::string> fields = files_in(pmu.path("format"));
    const std::vector<std::string> events = named_events(pmu);
    std::vector<std::string> expanded;
    for (const std::string& term : split(lower_case(terms), ',')) {
        const auto named = find_ignoring_case(events, trimmed(term));
        if (named) take_unit(pmu, *named, event);
        const auto own = split(named ? kernel_setting(pmu.path("events/" + *named)) : term, ',');
        expanded.insert(expanded.end(), own.begin(), own.end());
    }
    perf_event_attr attr{};
    attr.type = pmu.type;
    for (auto term = expanded.begin(); term != expanded.end(); ++term) {
        const size_t equals = term->find('=');
        const std::string key = lower_case(trimmed(term->substr(0, equals)));
        const std::string text = equals == std::string::npos ? "1" : trimmed(term->substr(equals + 1));
        const auto sets_key = [&](const std::string& later) { return trimmed(split(later, '=')[0]) == key; };
        if (text == "?" && std::any_of(term + 1, expanded.end(), sets_key)) continue;
        const auto field = find_ignoring_case(fields, key);
        if (!field && config_word(attr, key) == nullptr) {
            std::vector<std::string> known = fields;
            known.insert(known.end(), events.begin(), events.end());
            throw BadName("the PMU '" + pmu.name + "' has no event or field '" + key + "'" +
                          suggestion(key, known));
        }
        const auto value = parse_number(text);
        if (!value) throw BadName("'" + key + "' needs a number, such as 12 or 0x3c");
        set_field(attr, key, field ? kernel_setting(pmu.path("format/" + *field)) : key + ":0-63", *value);
    }
    return attr;
}

// libpfm4 gives an energy event's code, but only the kernel knows what one count is worth.
void take_unit_of_same_code(const Pmu& pmu, Event& event) {
    for (const std::string& name : named_events(pmu)) {
        Event ignored;
        if (kernel_setting(pmu.path("events/" + name + ".unit")) == "Joules" &&
            encode_terms(pmu, name, ignored).config == event.first().attr.config) {
            take_unit(pmu, name, event);
        }
    }
}

// What the kernel makes of a generic event, where it tells. x86 and Arm list them under different names.
std::string meaning_of_generic(const Pmu& pmu, uint64_t generic) {
    const std::vector<std::string> names = split(
        "cpu-cycles|cpu_cycles instructions|inst_retired cache-references cache-misses branch-instructions "
        "branch-misses bus-cycles stalled-cycles-frontend stalled-cycles-backend ref-cycles",
        ' ');
    if (generic >= names.size()) return "";
    for (const std::string& name : split(names[generic], '|')) {
        const std::string terms = kernel_setting(pmu.path("events/" + name));
        if (!terms.empty()) return " = " + pmu.name + "/" + terms + "/";
    }
    return "";
}

}  // namespace

std::string Pmu::path(const std::string& file) const {
    return devices + name + "/" + file;
}

Pmus::Pmus() {
    for (const std::string& name : files_in(devices)) {
        Pmu pmu{name, 0, false, {}};
        const auto type = parse_number(kernel_setting(pmu.path("type")));
        if (!type) continue;
        pmu.type = static_cast<uint32_t>(*type);
        pmu.is_core = name == "cpu" || !kernel_setting(pmu.path("cpus")).empty();
        if (pmu.is_core) cores_.push_back(pmu);
        if (!pmu.is_core) pmu.home_cpus = parse_ranges(kernel_setting(pmu.path("cpumask")));
        all_.push_back(pmu);
    }
}

const Pmu* Pmus::with_type(uint32_t type) const {
    const auto found =
        std::find_if(all_.begin(), all_.end(), [&](const Pmu& pmu) { return pmu.type == type; });
    return found != all_.end() ? &*found : nullptr;
}

Event Pmus::encode(const std::string& pmu_name, const std::string& terms) const {
    Event event;
    event.source = "sysfs";
    std::vector<std::string> known;
    for (const Pmu& pmu : all_) {
        known.push_back(without_number(pmu.name));
        if (!answers_to(pmu, lower_case(pmu_name))) continue;
        event.description = "An event of the PMU " + without_number(pmu.name);
        event.terms.push_back({pmu.name + "/" + terms + "/", {{encode_terms(pmu, terms, event), pmu.name}}});
    }
    if (event.terms.empty()) {
        event.unavailable_because =
            "this machine has no PMU '" + pmu_name + "'" + suggestion(pmu_name, known);
    }
    return event;
}

std::vector<CatalogEntry> Pmus::catalog() const {
    std::map<std::string, std::string> events;
    for (const Pmu& pmu : all_) {
        for (const std::string& name : named_events(pmu)) {
            events[without_number(pmu.name) + "/" + name + "/"] = kernel_setting(pmu.path("events/" + name));
        }
    }
    std::vector<CatalogEntry> entries;
    entries.reserve(events.size());
    for (const auto& [name, terms] : events) entries.push_back({name, terms});
    return entries;
}

void Pmus::place(Event& event) const {
    std::vector<Term> placed;
    for (Term term : std::vector(event.terms)) {
        Encoding& encoding = term.encodings[0];
        const uint32_t type = encoding.attr.type;
        const Pmu* pmu = encoding.pmu.empty() ? with_type(type) : nullptr;
        for (const Pmu& named : all_) pmu = named.name == encoding.pmu ? &named : pmu;
        if (pmu != nullptr) encoding.pmu = pmu->name;

        if (pmu != nullptr && !pmu->home_cpus.empty()) {
            take_unit_of_same_code(*pmu, event);
            encoding.attr.exclude_guest = encoding.attr.exclude_host = 0;
            for (int cpu : pmu->home_cpus) {
                encoding.cpu = cpu;
                placed.push_back(term);
            }
            continue;
        }
        if (pmu != nullptr
                ? pmu->is_core
                : type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE || type == PERF_TYPE_RAW) {
            place_on_cores(term, event);
        }
        placed.push_back(term);
    }
    event.terms = placed;
}

void Pmus::place_on_cores(Term& term, Event& event) const {
    Encoding encoding = term.encodings[0];
    encoding.on_core_pmu = true;
    const bool names_its_pmu = !encoding.pmu.empty();
    if (!names_its_pmu) encoding.pmu = has_core() ? cores_[0].name : "cpu";
    term.encodings = {encoding};
    for (const Pmu& core : cores_) {
        if (encoding.attr.type == PERF_TYPE_HARDWARE)
            term.name += meaning_of_generic(core, encoding.attr.config);
    }
    if (encoding.attr.type == PERF_TYPE_HW_CACHE) {
        event.caveats.emplace_back(
            "the kernel does not tell what it maps generic cache events to; a preset does");
    }
    if (cores_.size() < 2) return;
    if (names_its_pmu) {
        term.scalable = false;
        event.caveats.push_back("counts only while the thread is on a " + encoding.pmu +
                                " core, and is never scaled");
        return;
    }
    term.encodings.clear();
    for (const Pmu& core : cores_) {
        Encoding& own = term.encodings.emplace_back(encoding);
        own.pmu = core.name;
        if (own.attr.type == PERF_TYPE_RAW) {
            own.attr.type = core.type;
        } else {
            own.attr.config |= static_cast<uint64_t>(core.type) << 32;  // how a generic event picks its PMU
        }
    }
}

void Pmus::request_user_access(Encoding& encoding) const {
    for (const Pmu& core : cores_) {
        const std::string format = core.name == encoding.pmu ? kernel_setting(core.path("format/rdpmc")) : "";
        if (!format.empty()) set_field(encoding.attr, "rdpmc", format, 1);
    }
}

std::vector<Event> split_by_socket(const Event& event) {
    if (!event.node_wide()) return {event};
    std::map<int, std::vector<Term>> sockets;
    for (const Term& term : event.terms) {
        const std::string cpu = "/sys/devices/system/cpu/cpu" + std::to_string(term.encodings[0].cpu);
        const auto socket = parse_number(kernel_setting(cpu + "/topology/physical_package_id"));
        sockets[static_cast<int>(socket.value_or(0))].push_back(term);
    }
    if (sockets.size() == 1) return {event};
    std::vector<Event> parts;
    for (const auto& [socket, terms] : sockets) {
        parts.push_back(event);
        parts.back().socket = socket;
        parts.back().terms = terms;
    }
    return parts;
}

}  // namespace rankscope::counters
