#include "tools/report/formats/json/lists.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

Json describe_counter(const Report& report, const Counter& counter) {
    const double total = value_of(report.counts, counter.column);
    Json json = {{"name", counter.name},
                 {"status", std::isnan(total) ? "unavailable" : counter.status},
                 {"total", count_or_null(total)},
                 {"in_computation", count_or_null(value_of(report.computation_counts, counter.column))},
                 {"unit", text_or_null(counter.unit)},
                 {"reason", text_or_null(counter.reason)}};
    json["display"]["is_time"] = words::is_time(counter.unit);
    const Json entry = counter.entry.empty() ? Json::object() : Json::parse(counter.entry);
    for (const char* key : {"coverage", "scope", "description", "details"})
        json[key] = entry.value(key, Json());
    return json;
}

Json describe_derived(const Report& report, const DerivedMetric& metric) {
    return {{"name", metric.name},
            {"formula", metric.formula},
            {"status", metric.status},
            {"total", metric.of_run(report.counts)},
            {"in_computation", metric.of_code(report.computation_counts)},
            {"reason", text_or_null(metric.reason)}};
}

Json describe_event_line(const Report& report, const EventLine& line) {
    Json json = {{"event", report.event_lines.event},
                 {"count", line.events},
                 {"share", ratio(line.events, report.event_lines.events)},
                 {"samples", line.samples},
                 {"in_runtime", line.in_runtime}};
    json.update(describe_place(line.place));
    return json;
}

}  // namespace

Listing list_event_lines(const Report& report) {
    return list(report, report.event_lines.lines, describe_event_line);
}

Listing list_counters(const Report& report) {
    return list(report, report.definitions.counters, describe_counter);
}

Listing list_derived(const Report& report) {
    return list(report, report.derived, describe_derived);
}

}  // namespace rankscope::report
