#include "preload/counters/definitions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <nlohmann/json.hpp>

#include "preload/counters/cpu_id.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/switch_log.hpp"
#include "preload/counters/user_page.hpp"

namespace rankscope::counters {
namespace {

using Definition = journal::CounterDefinition;

nlohmann::json terms_of(const Event& event) {
    nlohmann::json terms = nlohmann::json::array();
    for (const Term& term : event.terms) {
        for (const Encoding& encoding : term.encodings) {
            nlohmann::json& entry = terms.emplace_back();
            entry["event"] = term.name;
            entry["weight"] = term.weight;
            entry["pmu"] = encoding.pmu;
            entry["attr"] = describe(opened_attr(event, encoding));
            if (encoding.cpu >= 0) entry["cpu"] = encoding.cpu;
            if (event.is_polled()) entry["group"] = encoding.group + 1;
        }
    }
    return terms;
}

// The metric members from which the report scales the event.
nlohmann::json scaling_of(const Event& event, uint32_t times, const std::vector<Definition>& definitions) {
    nlohmann::json scaling;
    scaling["time_enabled"] = definitions[times].name;
    scaling["time_running"] = definitions[times + 1].name;
    for (const Definition& definition : definitions) {
        if (definition.ns_per_tick > 0) scaling["cpu_time"] = definition.name;
    }
    for (const MeasuredPart& part : event.parts) {
        scaling["parts"].push_back({{"count", definitions[part.count_index].name},
                                    {"time", definitions[part.time_index].name},
                                    {"sign", event.terms[part.terms[0]].weight < 0 ? -1 : 1}});
    }
    return scaling;
}

nlohmann::json details_of(const Event& event, const std::vector<PlannedGroup>& groups,
                          const config::Counters& config, const std::string& cpu) {
    nlohmann::json details;
    details["source"] = event.source;
    details["terms"] = terms_of(event);
    details["caveats"] = event.caveats;
    if (event.always_runs()) details["always_runs"] = true;
    if (event.available()) {
        details["levels"] = counted_levels(event);
        details["read"] = way_of_reading(event, groups);
    }
    if (event.is_polled()) {
        const PlannedGroup& group = groups[event.first().group];
        details["system_call_ns"] = group.system_call_ns;
        if (group.user_space_ns) details["user_space_ns"] = *group.user_space_ns;
        details["min_interval_us"] = read_interval_us(event.node_wide(), config.min_interval_us);
        if (!cpu.empty()) details["cpu"] = cpu;
        details["budget_percent"] = config.budget_percent;
    }
    return details;
}

Definition time_of(const Definition& event, Definition::Role role) {
    const bool enabled = role == Definition::Role::time_enabled;
    Definition time{event.name + (enabled ? ": time enabled" : ": time running"),
                    enabled ? "Time for which the event and its group were to be counted"
                            : "Time for which the event and its group were on the PMU",
                    "ns", "", "{}"};
    time.role = role;
    time.scope = event.scope;
    return time;
}

uint32_t add_hidden(std::vector<Definition>& definitions, const std::string& name, const char* description,
                    const std::string& unit) {
    definitions.push_back({name, description, unit, "", "{}"});
    definitions.back().role = Definition::Role::for_scaling;
    return static_cast<uint32_t>(definitions.size() - 1);
}

bool is_scaled_by_row(const Event& event) {
    return event.is_polled() && !event.node_wide() && !event.always_runs() && event.scale == 1 &&
           std::ranges::all_of(event.terms, &Term::scalable);
}

// A part's name has that of its time in it, so that a rank with other groups cannot be paired with a wrong
// one.
void add_measured_parts(std::vector<Event>& events, std::vector<Definition>& definitions) {
    std::map<std::vector<size_t>, uint32_t> times;
    for (Event& event : events) {
        if (!is_scaled_by_row(event)) continue;
        std::map<std::pair<std::vector<size_t>, bool>, std::vector<size_t>> parts;
        for (size_t index = 0; index < event.terms.size(); ++index) {
            std::vector<size_t> groups;
            for (const Encoding& encoding : event.terms[index].encodings)
                groups.push_back(encoding.group + 1);
            parts[{groups, event.terms[index].weight < 0}].push_back(index);
        }
        for (const auto& [key, terms] : parts) {
            const auto& [groups, is_subtracted] = key;
            const std::string where = fmt::format("in group {}", fmt::join(groups, "+"));
            if (!times.contains(groups)) {
                times[groups] = add_hidden(definitions, "time measured " + where,
                                           "Time on the PMU in stretches that were read at both ends", "ns");
            }
            const uint32_t count = add_hidden(
                definitions, event.name + (is_subtracted ? ": subtracted " : ": measured ") + where,
                "Raw count in stretches that were read at both ends", event.unit);
            event.parts.push_back({terms, count, times[groups]});
        }
    }
}

}  // namespace

std::vector<Definition> define(std::vector<Event>& events, const std::vector<PlannedGroup>& groups,
                               const std::vector<config::Formula>& formulas, const config::Counters& config,
                               double ns_per_tick) {
    std::vector<Definition> definitions;
    bool has_cpu_time = false;
    for (const Event& event : events) {
        Definition own{event.name, event.description, event.unit, event.unavailable_because, ""};
        if (event.counts_time() && event.reading == Reading::switch_log) own.ns_per_tick = ns_per_tick;
        if (event.node_wide()) own.scope = event.socket >= 0 ? event.socket : Definition::node_scope;
        own.scale = event.scale;
        has_cpu_time |= own.ns_per_tick > 0;
        definitions.push_back(own);
    }
    // Events in the same groups share their times.
    std::map<std::vector<size_t>, uint32_t> times;
    for (size_t index = 0; index < events.size(); ++index) {
        if (!events[index].is_polled()) continue;
        const auto [entry, added] = times.emplace(groups_of(events[index]), definitions.size());
        definitions[index].time_enabled_index = entry->second;
        if (!added) continue;
        for (const auto role : {Definition::Role::time_enabled, Definition::Role::time_running})
            definitions.push_back(time_of(definitions[index], role));
    }
    add_measured_parts(events, definitions);
    // It tells the report whose ceilings fit. Only a run with formulas can have a roofline.
    const std::string cpu = formulas.empty() ? "" : cpu_id();
    if (!has_cpu_time && std::ranges::any_of(events, is_scaled_by_row)) {
        const uint32_t index = add_hidden(definitions, "time on a CPU", "The same as task-clock", "ns");
        definitions[index].ns_per_tick = ns_per_tick;
    }
    for (size_t index = 0; index < events.size(); ++index) {
        nlohmann::json details = details_of(events[index], groups, config, cpu);
        if (!events[index].parts.empty())
            details["scaling"] =
                scaling_of(events[index], definitions[index].time_enabled_index, definitions);
        definitions[index].details = details.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
    }
    for (const config::Formula& formula : formulas) {
        definitions.push_back({formula.name, formula.text.value, "", "", "{}"});
        definitions.back().role = Definition::Role::formula;
    }
    return definitions;
}

std::string way_of_reading(const Event& event, const std::vector<PlannedGroup>& groups) {
    if (event.reading == Reading::fault_ring) return "mapped ring";
    if (event.reading == Reading::switch_log) return "mapped switch records";
    return groups[event.first().group].in_user_space ? ThisCpu::instruction : "read()";
}

perf_event_attr opened_attr(const Event& event, const Encoding& encoding) {
    return event.reading == Reading::switch_log ? SwitchLog::attr() : encoding.attr;
}

std::string describe(const perf_event_attr& attr) {
    std::string text = fmt::format("type={} config={:#x}", attr.type, attr.config);
    if (attr.config1 != 0) text += fmt::format(" config1={:#x}", attr.config1);
    if (attr.config2 != 0) text += fmt::format(" config2={:#x}", attr.config2);
    const auto flag = [&](const char* name, bool set) { text += set ? std::string(" ") + name : ""; };
    flag("exclude_user", attr.exclude_user != 0);
    flag("exclude_kernel", attr.exclude_kernel != 0);
    flag("exclude_hv", attr.exclude_hv != 0);
    flag("exclude_host", attr.exclude_host != 0);
    flag("exclude_guest", attr.exclude_guest != 0);
    flag("context_switch", attr.context_switch != 0);
    return text;
}

}  // namespace rankscope::counters
