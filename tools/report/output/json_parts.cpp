#include "tools/report/output/json_parts.hpp"

#include "tools/report/summary/ranking.hpp"
#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

Json describe_counts(const Report& report, const Counts& counts) {
    Json json = Json::object();
    for (const Counter& counter : report.definitions.counters) {
        json[counter.name] = count_or_null(value_of(counts, counter.column));
    }
    return json;
}

// The few that took longest.
template <typename Key>
Json list_times(const std::map<Key, double>& times, const std::function<Json(const Key&)>& describe) {
    std::vector<std::pair<Key, double>> sorted(times.begin(), times.end());
    keep_largest(sorted, &std::pair<Key, double>::second, 16);
    Json list = Json::array();
    for (const auto& [key, time] : sorted) list.emplace_back(describe(key))["time_s"] = time;
    return list;
}

Json describe_function(const Report& report, const HotFunction& function) {
    Json json;
    json["name"] = function.name;
    json.update(describe_place(function.hottest_line()));
    json.erase("function");
    json["samples"] = function.samples;
    json["share"] = static_cast<double>(function.samples) / static_cast<double>(report.sampling.count);
    json["time_s"] = function.time;
    json["lines"] = list_times<Place>(function.lines, describe_place);
    json["within"] = list_times<uint32_t>(function.rows, [&](uint32_t row) {
        return Json::object({{"name", words::row(report.rows[row])}});
    });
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
    Json json;
    json["file"] = text_or_null(place.file);
    json["line"] = place.line == 0 ? Json() : Json(place.line);
    json["function"] = text_or_null(place.function);
    json["address"] = text_or_null(place.address);
    return json;
}

void add_counts(Json& json, const Report& report, const Counts& counts) {
    json["counters"] = describe_counts(report, counts);
    for (const DerivedMetric& metric : report.derived) json["derived"][metric.name] = metric.of_part(counts);
}

Listing list_functions(const Report& report) {
    const std::vector<uint32_t> order = largest(report.functions, &HotFunction::time);
    return {"functions", order.size(), [&report, order](size_t index) {
                return describe_function(report, report.functions[order[index]]);
            }};
}

Listing list_tree(const char* name, const Report& report, const std::vector<TreeNode>& nodes) {
    return {name, nodes.size(), [&report, &nodes](size_t index) {
                const TreeNode& node = nodes[index];
                Json json;
                json["id"] = index;
                json["parent"] = node.parent == none ? Json() : Json(node.parent);
                json["depth"] = node.depth;
                json["name"] = node.name;
                json["calls"] = node.calls;
                json["time_s"] = node.time;
                json["waiting_s"] = report.knows_waits() ? node.waiting : NAN;
                add_counts(json, report, node.counts);
                return json;
            }};
}

}  // namespace rankscope::report
