#include "tools/report/document/lists.hpp"
#include "tools/report/document/parts.hpp"

namespace rankscope::report {
namespace {

Json describe_counter(const Report& report, const Counter& counter) {
    const double total = value_of(report.counts, counter.column);
    Json json;
    json["name"] = counter.name;
    json["status"] = std::isnan(total) ? "unavailable" : counter.status;
    json["total"] = count_or_null(total);
    json["in_computation"] = count_or_null(value_of(report.computation_counts, counter.column));
    json["unit"] = text_or_null(counter.unit);
    json["reason"] = text_or_null(counter.reason);
    const Json entry = counter.entry.empty() ? Json::object() : Json::parse(counter.entry);
    for (const char* key : {"coverage", "scope", "description", "details"})
        json[key] = entry.value(key, Json());
    return json;
}

Json describe_derived(const Report& report, const DerivedMetric& metric) {
    Json json;
    json["name"] = metric.name;
    json["formula"] = metric.formula;
    json["status"] = metric.status;
    json["total"] = metric.of_run(report.counts);
    json["in_computation"] = metric.of_part(report.computation_counts);
    json["reason"] = text_or_null(metric.reason);
    return json;
}

}  // namespace

Listing list_counters(const Report& report) {
    return list(report, report.definitions.counters, describe_counter);
}

Listing list_derived(const Report& report) {
    return list(report, report.derived, describe_derived);
}

}  // namespace rankscope::report
