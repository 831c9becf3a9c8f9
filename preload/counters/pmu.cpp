#include "preload/counters/pmu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "config/ranges.hpp"
#include "config/text/text.hpp"

namespace rankscope::counters {
namespace {

constexpr const char* devices = "/sys/bus/event_source/devices/";

std::optional<std::string> find_ignoring_case(const std::vector<std::string>& names,
                                              const std::string& typed) {
    for (const std::string& name : names) {
        if (lower_case(name) == typed) return name;
    }
    return std::nullopt;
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
    const std::vector<int> bits = config::listed_numbers(parts.back());
    for (int bit : bits) {
        *word = (*word & ~(1ULL << bit)) | (value & 1) << bit;
        value >>= 1;
    }
    if (value != 0) throw BadName("'" + field + "' has only " + std::to_string(bits.size()) + " bits");
}

}  // namespace

std::vector<Pmu> Pmu::of_this_machine() {
    std::vector<Pmu> all;
    for (const std::string& name : files_in(devices)) {
        Pmu pmu{name};
        const auto type = parse_number(pmu.setting("type"));
        if (!type) continue;
        pmu.type = static_cast<uint32_t>(*type);
        pmu.is_core = name == "cpu" || !pmu.setting("cpus").empty();
        if (!pmu.is_core) pmu.home_cpus = config::listed_numbers(pmu.setting("cpumask"));
        all.push_back(pmu);
    }
    return all;
}

std::string Pmu::path(const std::string& file) const {
    return devices + name + "/" + file;
}

// Files such as energy-pkg.scale only describe an event.
std::vector<std::string> Pmu::named_events() const {
    std::vector<std::string> names = files_in(path("events"));
    std::erase_if(names, [](const std::string& file) { return file.find('.') != std::string::npos; });
    return names;
}

void Pmu::take_unit(const std::string& named_event, Event& event) const {
    const std::string file = "events/" + named_event;
    const std::string scale = setting(file + ".scale");
    std::from_chars(scale.data(), scale.data() + scale.size(), event.scale);
    if (const std::string unit = setting(file + ".unit"); !unit.empty()) event.unit = unit;
    if (setting(file + ".snapshot") == "1") {
        event.unavailable_because = "it is a momentary level, and rankscope records running totals";
    }
}

// Later terms win. A named event stands for its own terms, and leaves "?" where it wants a value.
perf_event_attr Pmu::encode(const std::string& terms, Event& event) const {
    const std::vector<std::string> fields = files_in(path("format"));
    const std::vector<std::string> events = named_events();
    std::vector<std::string> expanded;
    for (const std::string& term : split(lower_case(terms), ',')) {
        const auto named = find_ignoring_case(events, trimmed(term));
        if (named) take_unit(*named, event);
        const auto own = split(named ? setting("events/" + *named) : term, ',');
        expanded.insert(expanded.end(), own.begin(), own.end());
    }
    perf_event_attr attr{};
    attr.type = type;
    for (auto term = expanded.begin(); term != expanded.end(); ++term) {
        const size_t equals = term->find('=');
        const std::string key = lower_case(trimmed(term->substr(0, equals)));
        const std::string text = equals == std::string::npos ? "1" : trimmed(term->substr(equals + 1));
        const auto sets_key = [&](const std::string& later) { return trimmed(split(later, '=')[0]) == key; };
        if (text == "?" && std::any_of(term + 1, expanded.end(), sets_key)) continue;
        const auto field = find_ignoring_case(fields, key);
        if (!field && config_word(attr, key) == nullptr) {
            if (key == "period" || key == "name") continue;  // perf's own, which `perf list --details` shows
            // A shared config may well name what only other machines have. But no event takes a value, and a
            // field that is nearly one of this PMU's is a mistake.
            const bool has_value = equals != std::string::npos;
            const std::string advice = suggestion(key, has_value ? fields : events);
            const std::string lack =
                fmt::format("the PMU '{}' has no {} '{}'", name, has_value ? "field" : "event", key);
            if (has_value && !advice.empty()) throw BadName(lack + advice);
            event.unavailable_because = fmt::format("{} on this machine{}", lack, advice);
            continue;
        }
        const auto value = parse_number(text);
        if (!value) throw BadName("'" + key + "' needs a number, such as 12 or 0x3c");
        set_field(attr, key, field ? setting("format/" + *field) : key + ":0-63", *value);
    }
    return attr;
}

// libpfm4 gives an energy event's code, but only the kernel knows what one count is worth.
void Pmu::take_unit_of_same_code(Event& event) const {
    for (const std::string& named : named_events()) {
        Event ignored;
        if (setting("events/" + named + ".unit") == "Joules" &&
            encode(named, ignored).config == event.first().attr.config) {
            take_unit(named, event);
        }
    }
}

// x86 and Arm list them under different names.
std::string Pmu::meaning_of_generic(uint64_t generic) const {
    const std::vector<std::string> names = split(
        "cpu-cycles|cpu_cycles instructions|inst_retired cache-references cache-misses branch-instructions "
        "branch-misses bus-cycles stalled-cycles-frontend stalled-cycles-backend ref-cycles",
        ' ');
    if (generic >= names.size()) return "";
    for (const std::string& named : split(names[generic], '|')) {
        const std::string terms = setting("events/" + named);
        if (!terms.empty()) return " = " + name + "/" + terms + "/";
    }
    return "";
}

void Pmu::request_user_access(perf_event_attr& attr) const {
    if (const std::string format = setting("format/rdpmc"); !format.empty())
        set_field(attr, "rdpmc", format, 1);
}

}  // namespace rankscope::counters
