#include "tools/report/formats/json/lists.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

void add_thread(Json& json, const Report& report, const Thread& thread) {
    json["calls"] = thread.calls;
    add_times(json, thread);
    json["waits"] = describe_waits(report, thread.waits);
    json["critical_path_s"] = report.from_totals ? NAN : thread.critical;
    json["sent"] = describe(thread.sent);
    set_counters(json, report, thread.counts);
    set_counters(json["in_computation"], report, thread.computation_counts);
}

Json describe_thread(const Report& report, uint32_t location) {
    Json json = describe_location(report, location);
    add_thread(json, report, report.threads[location]);
    const Placement& placement = report.definitions.locations[location].placement;
    json["cpus"] = text_or_null(placement.cpus);
    json["numa_nodes"] = text_or_null(placement.numa_nodes);
    json["off_cpu_s"] = placement.off_cpu;
    json["waiting_for_cpu_s"] = placement.waiting_for_cpu;
    Json regions = Json::array();
    for (const RegionShare& share : report.threads[location].regions) {
        Json& region = regions.emplace_back();
        region["name"] = report.regions[share.region].at.name;
        region["calls"] = share.calls;
        region["time_s"] = share.time;
        set_counters(region, report, share.counts);
    }
    if (!regions.empty()) json["regions"] = regions;
    return json;
}

Json describe_rank(const Report& report, uint32_t rank) {
    const std::vector<Location>& locations = report.definitions.locations;
    const auto first = std::partition_point(locations.begin(), locations.end(),
                                            [&](const Location& location) { return location.rank < rank; });
    Thread sum;
    auto next = first;
    for (; next != locations.end() && next->rank == rank; ++next)
        sum += report.threads[next - locations.begin()];
    Json json = {{"rank", rank},
                 {"host", first->host},
                 {"threads", next - first},
                 {"peak_memory_bytes", count_or_null(first->placement.peak_memory)}};
    add_thread(json, report, sum);
    return json;
}

Json describe_last_call(const Report&, const LastCall& last) {
    Json json;
    json["rank"] = last.rank;
    json.update(describe(last.at));
    json["display"]["where"] = words::call(last.at);
    return json;
}

Json describe_link(const Report&, const Link& link) {
    Json json = {{"sender", link.sender}, {"receiver", link.receiver}};
    return describe(link.amount, json);
}

}  // namespace

Listing list_ranks(const Report& report) {
    return {report.definitions.ranks, [&](size_t rank) { return describe_rank(report, rank); }};
}

Listing list_threads(const Report& report) {
    return {report.threads.size(), [&](size_t location) { return describe_thread(report, location); }};
}

Listing list_last_calls(const Report& report) {
    return list(report, report.last_calls, describe_last_call);
}

Listing list_matrix(const Report& report) {
    return list(report, report.matrix, describe_link);
}

Listing list_message_sizes(const Report& report) {
    std::vector<size_t> classes;
    for (size_t bits = 0; bits < size_classes; ++bits) {
        if (report.sizes[bits].count > 0) classes.push_back(bits);
    }
    return {classes.size(), [&report, classes](size_t index) {
                const uint64_t least = classes[index] == 0 ? 0 : uint64_t{1} << (classes[index] - 1);
                Json json = {{"min_bytes", least}, {"max_bytes", least == 0 ? 0 : 2 * least - 1}};
                return describe(report.sizes[classes[index]], json);
            }};
}

}  // namespace rankscope::report
