#include "preload/counters/definitions.hpp"

#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>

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

std::string details_of(const Event& event, const std::vector<PlannedGroup>& groups, double min_interval_us) {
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
        details["min_interval_us"] = read_interval_us(event.node_wide(), min_interval_us);
    }
    return details.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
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

}  // namespace

std::vector<Definition> define(const std::vector<Event>& events, const std::vector<PlannedGroup>& groups,
                               const config::Counters& config, double ns_per_tick) {
    std::vector<Definition> definitions;
    for (const Event& event : events) {
        Definition own{event.name, event.description, event.unit, event.unavailable_because,
                       details_of(event, groups, config.min_interval_us)};
        if (event.counts_time() && event.reading == Reading::switch_log) own.ns_per_tick = ns_per_tick;
        if (event.node_wide()) own.scope = event.socket >= 0 ? event.socket : Definition::node_scope;
        own.scale = event.scale;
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
    for (const config::Formula& formula : config.derived) {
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
