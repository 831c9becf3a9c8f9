#include "tools/report/formats/json/lists.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

Json describe_row(const Report& report, const Row& row) {
    Json json = identify(row);
    json["activity"] = activity_names[index_of(row.activity)];
    json["calls"] = row.calls;
    json["time_s"] = row.time.sum;
    json["exclusive_s"] = row.exclusive;
    json["threads"] = row.time.threads;
    json["min_s"] = row.time.min;
    json["mean_s"] = row.time.mean();
    json["max_s"] = row.time.max;
    json["min_at"] = describe_location(report, row.time.min_location);
    json["max_at"] = describe_location(report, row.time.max_location);
    json["bytes"] = row.bytes;
    json["display"]["max_at"] = words::location(report.definitions, row.time.max_location);
    set_counters(json, report, row.counts);
    return json;
}

Json describe_site(const Report& report, const Row& row) {
    Json json = describe_row(report, row);
    json["label"] = words::row(row);
    json["init_to_finalize_s"] = row.in_focus;
    json["waiting_s"] = report.knows_waits() ? row.waiting : NAN;
    json["critical_path_s"] = report.from_totals ? NAN : row.critical;
    return json;
}

Listing list_rows(const Report& report, const std::vector<Row>& rows, bool stretches,
                  Json (*entry)(const Report&, const Row&)) {
    std::vector<const Row*> chosen;
    for (const Row& row : rows) {
        if (row.time.threads > 0 && (row.to != nullptr) == stretches && row.role != Role::synthetic)
            chosen.push_back(&row);
    }
    keep_largest(chosen, [](const Row* row) { return row->time.sum; });
    return {chosen.size(), [&report, chosen, entry](size_t index) { return entry(report, *chosen[index]); }};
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
    json["display"]["line"] = function.hottest_line().line != 0 ? words::place(function.hottest_line()) : "";
    json["samples"] = function.samples;
    json["share"] = ratio(function.samples, report.sampling.count);
    json["time_s"] = function.time;
    json["min_s"] = function.own.min;
    json["max_s"] = function.own.max;
    json["inclusive_s"] = function.inclusive.sum;
    json["inclusive_min_s"] = function.inclusive.min;
    json["inclusive_max_s"] = function.inclusive.max;
    json["inclusive_min_at"] = describe_location(report, function.inclusive.min_location);
    json["inclusive_max_at"] = describe_location(report, function.inclusive.max_location);
    json["lines"] = list_times<Place>(function.lines, describe_place);
    json["within"] = list_times<uint32_t>(function.rows, [&](uint32_t row) {
        return Json::object({{"name", words::row(report.rows[row])}});
    });
    return json;
}

Listing list_tree(const Report& report, const std::vector<TreeNode>& nodes) {
    return {nodes.size(), [&report, &nodes](size_t index) {
                const TreeNode& node = nodes[index];
                Json json = {{"id", index},
                             {"parent", node.parent == none ? Json() : Json(node.parent)},
                             {"depth", node.depth},
                             {"name", node.name},
                             {"calls", node.calls},
                             {"time_s", node.time},
                             {"waiting_s", report.knows_waits() ? node.waiting : NAN}};
                set_counters(json, report, node.counts);
                return json;
            }};
}

}  // namespace

Listing list_regions(const Report& report) {
    return list_rows(report, report.regions, false, describe_row);
}

Listing list_call_sites(const Report& report) {
    return list_rows(report, report.call_sites, false, describe_site);
}

Listing list_computation(const Report& report) {
    return list_rows(report, report.rows, true, describe_site);
}

Listing list_functions(const Report& report) {
    std::vector<uint32_t> order = largest(
        report.functions, [](const HotFunction& function) { return function.time + function.inclusive.sum; });
    keep_largest(order, [&](uint32_t function) { return report.functions[function].time; });
    return {order.size(), [&report, order](size_t index) {
                return describe_function(report, report.functions[order[index]]);
            }};
}

Listing list_top_down(const Report& report) {
    return list_tree(report, report.top_down);
}

Listing list_bottom_up(const Report& report) {
    return list_tree(report, report.bottom_up);
}

}  // namespace rankscope::report
