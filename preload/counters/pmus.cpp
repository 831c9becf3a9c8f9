#include "preload/counters/pmus.hpp"

#include <algorithm>
#include <map>

#include "config/text/text.hpp"

namespace rankscope::counters {
namespace {

std::string without_number(const std::string& name) {
    const size_t last = name.rfind('_');
    return last != std::string::npos && parse_number(name.substr(last + 1)) ? name.substr(0, last) : name;
}

bool answers_to(const Pmu& pmu, const std::string& typed) {
    const std::string name = lower_case(pmu.name);
    const std::string family = without_number(name);
    // `perf list --details` has the name default_core.
    return (typed == "default_core" && pmu.is_core) || typed == name || typed == family ||
           "uncore_" + typed == name || "uncore_" + typed == family;
}

}  // namespace

Pmus::Pmus() : all_(Pmu::of_this_machine()) {
    std::copy_if(all_.begin(), all_.end(), std::back_inserter(cores_),
                 [](const Pmu& pmu) { return pmu.is_core; });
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
        event.terms.push_back({pmu.name + "/" + terms + "/", {{pmu.encode(terms, event), pmu.name}}});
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
        for (const std::string& name : pmu.named_events()) {
            events[without_number(pmu.name) + "/" + name + "/"] = pmu.setting("events/" + name);
        }
    }
    std::vector<CatalogEntry> entries;
    entries.reserve(events.size());
    for (const auto& [name, terms] : events) entries.push_back({name, terms});
    return entries;
}

void Pmus::place(Event& event) const {
    std::vector<Term> placed;
    for (Term term : event.terms) {
        Encoding& encoding = term.encodings[0];
        const uint32_t type = encoding.attr.type;
        const Pmu* pmu = encoding.pmu.empty() ? with_type(type) : nullptr;
        for (const Pmu& named : all_) pmu = named.name == encoding.pmu ? &named : pmu;
        if (pmu != nullptr) encoding.pmu = pmu->name;

        if (pmu != nullptr && !pmu->home_cpus.empty()) {
            pmu->take_unit_of_same_code(event);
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
            for (Encoding& own : term.encodings) own.needs_slots = is_top_down_metric(own);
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
            term.name += core.meaning_of_generic(encoding.attr.config);
    }
    if (encoding.attr.type == PERF_TYPE_HW_CACHE) {
        event.add_caveat("the kernel does not tell what it maps generic cache events to; a preset does");
    }
    if (cores_.size() < 2) return;
    if (names_its_pmu) {
        term.scalable = false;
        event.add_caveat("counts only while the thread is on a " + encoding.pmu +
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

// They are the event 0 with a mask from 0x80 to 0x87, on a PMU that has `slots`.
bool Pmus::is_top_down_metric(const Encoding& encoding) const {
    if (encoding.attr.type == PERF_TYPE_HARDWARE || (encoding.attr.config & ~0x700ULL) != 0x8000)
        return false;
    return std::ranges::any_of(cores_, [&](const Pmu& core) {
        return core.name == encoding.pmu && !core.setting("events/slots").empty();
    });
}

std::optional<Event> Pmus::find_named(const std::string& name) const {
    for (const Pmu& pmu : all_) {
        for (const std::string& named : pmu.named_events()) {
            if (lower_case(named) == name) return encode(without_number(pmu.name), name);
        }
    }
    return std::nullopt;
}

void Pmus::request_user_access(Encoding& encoding) const {
    for (const Pmu& core : cores_) {
        if (core.name == encoding.pmu) core.request_user_access(encoding.attr);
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
