#include "tools/report/read/definition_steps.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

using nlohmann::json;

// An uncore event has the same term many times over, for each box and CPU.
std::string explain_terms(const json& terms) {
    constexpr size_t most = 8;
    std::string text;
    for (size_t index = 0; index < std::min(terms.size(), most); ++index) {
        const json& term = terms.at(index);
        const int weight = term.value("weight", 1);
        text += fmt::format("{}{}{} [{}{}: {}]",
                            weight < 0  ? " - "
                            : index > 0 ? " + "
                                        : "",
                            std::abs(weight) != 1 ? fmt::format("{} * ", std::abs(weight)) : "",
                            term.value("event", ""), term.value("pmu", ""),
                            term.contains("cpu") ? fmt::format(" on CPU {}", term.value("cpu", 0)) : "",
                            term.value("attr", ""));
    }
    return terms.size() > most ? fmt::format("{} and {} more", text, terms.size() - most) : text;
}

std::string explain(const json& entry) {
    const json details = entry.value("details", json::object());
    if (!details.contains("read")) return "";
    const std::string scope = entry.value("scope", "thread");
    const std::string source = details.value("source", "");
    std::string text =
        fmt::format("{}; {}; {}{}; read by {}", entry.value("description", ""),
                    explain_terms(details.value("terms", json::array())),
                    source.starts_with("preset") ? source + "; " : "",
                    scope == "thread" ? "levels: " + details.value("levels", "") : "the whole " + scope,
                    details.value("read", ""));
    if (entry.value("status", "") == "estimated") text += "; estimated: " + entry.value("reason", "");
    for (const json& caveat : details.value("caveats", json::array()))
        text += "; " + caveat.get<std::string>();
    return text;
}

Counter describe(const json& entry, const std::vector<Counter>& members) {
    const std::string name = entry.at("name");
    const Counter* member = find_counter(members, name);
    Counter counter = member != nullptr ? *member : Counter{name, "", "", "", none};
    counter.status = counter.column == none ? "unavailable" : entry.at("status");
    if (counter.status == "unavailable") counter.column = none;
    if (entry.contains("reason") && entry["reason"].is_string()) counter.reason = entry["reason"];
    counter.event = entry.value("event", name);
    counter.node_wide = entry.value("scope", "thread") != "thread";
    counter.explanation = explain(entry);
    counter.entry = entry.dump();
    return counter;
}

void add_scaling(const Counter& counter, const std::vector<Counter>& members, HiddenCounters& hidden) {
    const json scaling = json::parse(counter.entry).value("/details/scaling"_json_pointer, json());
    if (counter.column == none || !scaling.contains("parts") || scaling["parts"].empty()) return;
    const auto column = [&](const json& object, const char* key) {
        const Counter* member = find_counter(members, object.value(key, ""));
        return member != nullptr ? hidden.columns[member->name] = member->column : none;
    };
    hidden.cpu_time = column(scaling, "cpu_time");
    HiddenCounters::Scaled scaled{
        counter.column, column(scaling, "time_enabled"), column(scaling, "time_running"), {}};
    for (const json& part : scaling["parts"])
        scaled.parts.push_back({part.value("sign", 1.0), column(part, "count"), column(part, "time")});
    hidden.scaled.push_back(scaled);
}

}  // namespace

void interpret_counter_entries(Definitions& definitions) {
    const std::string list = definitions.property(otf2::names::counters);
    if (list.empty()) return;
    // Members without an entry only serve to scale the others.
    const std::vector<Counter> members = std::exchange(definitions.counters, {});
    for (const json& entry : json::parse(list)) definitions.counters.push_back(describe(entry, members));
    for (const std::string& entry : definitions.further_counter_entries) {
        definitions.counters.push_back(describe(json::parse(entry), members));
    }

    HiddenCounters& hidden = definitions.hidden_counters;
    std::vector<const Counter*> by_column(definitions.counter_columns);
    for (const Counter& counter : definitions.counters) {
        if (counter.column == none) continue;
        by_column[counter.column] = &counter;
        add_scaling(counter, members, hidden);
    }
    std::vector<bool> serves_scaling(definitions.counter_columns);
    for (const auto& [name, column] : hidden.columns) serves_scaling[column] = true;
    for (std::vector<MetricMember>& metric : definitions.metrics) {
        for (MetricMember& member : metric) {
            if (member.column == none) continue;
            const Counter* counter = by_column[member.column];
            member.is_hidden = counter == nullptr;
            member.starts_at_zero = counter != nullptr && counter->status == "estimated";
            if (member.is_hidden && !serves_scaling[member.column]) member.column = none;
        }
    }
    if (const std::string formulas = definitions.property(otf2::names::derived); !formulas.empty()) {
        json::parse(formulas).get_to(definitions.formulas);
        hidden.thread_time = definitions.counter_columns++;
        hidden.threads = definitions.counter_columns++;
    }
}

}  // namespace rankscope::report
