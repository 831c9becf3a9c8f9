#include "tools/report/formats/json/fields.hpp"

#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

Json describe_counts(const Report& report, const Counts& counts) {
    Json json = Json::object();
    for (const Counter& counter : report.definitions.counters) {
        json[counter.name] = count_or_null(value_of(counts, counter.column));
    }
    return json;
}

}  // namespace

Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
}

Json count_or_null(double value) {
    if (!std::isfinite(value)) return nullptr;
    return value == std::floor(value) && std::abs(value) < 0x1p63 ? Json(static_cast<int64_t>(value))
                                                                  : Json(value);
}

Json describe_place(const Place& place) {
    return {{"file", text_or_null(place.file)},
            {"line", place.line == 0 ? Json() : Json(place.line)},
            {"function", text_or_null(place.function)},
            {"address", text_or_null(place.address)}};
}

void set_counters(Json& json, const Report& report, const Counts& counts) {
    json["counters"] = describe_counts(report, counts);
    for (const DerivedMetric& metric : report.derived) json["derived"][metric.name] = metric.of_code(counts);
}

Json describe(const NamedPlace& named) {
    Json json;
    json["name"] = named.name;
    json.update(describe_place(named.place));
    for (const Place& caller : named.callers) json["called_from"].push_back(describe_place(caller));
    return json;
}

Json describe(const Amount& amount, Json json) {
    json["count"] = amount.count;
    json["bytes"] = amount.bytes;
    return json;
}

Json describe_factors(const Factors& factors) {
    return {{"parallel", factors.parallel},
            {"load_balance", factors.load_balance},
            {"communication", factors.communication}};
}

Json identify(const Row& row) {
    if (!row.to) return describe(row.at);
    return {{"name", words::row(row)}, {"from", describe(row.at)}, {"to", describe(*row.to)}};
}

Json describe_location(const Report& report, uint32_t location) {
    return {{"rank", report.definitions.locations[location].rank},
            {"thread", report.definitions.locations[location].thread}};
}

Json describe_waits(const Report& report, const std::array<double, wait_kinds>& waits) {
    Json json;
    for (size_t kind = 0; kind < wait_kinds; ++kind)
        json[std::string(wait_table[kind].key) + "_s"] = report.knows_waits() ? waits[kind] : NAN;
    return json;
}

void add_times(Json& json, const Thread& thread) {
    for (size_t activity = 0; activity < activities; ++activity) {
        json[std::string(activity_names[activity]) + "_s"] =
            thread.present ? Json(thread.time[activity]) : Json();
    }
}

}  // namespace rankscope::report
