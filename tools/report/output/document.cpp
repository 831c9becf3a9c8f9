#include "tools/report/output/document.hpp"

#include <algorithm>

#include "tools/report/output/formats.hpp"
#include "tools/report/output/json_parts.hpp"
#include "tools/report/summary/ranking.hpp"
#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

Json describe(const NamedPlace& named) {
    Json json;
    json["name"] = named.name;
    json.update(describe_place(named.place));
    for (const Place& caller : named.callers) json["called_from"].push_back(describe_place(caller));
    return json;
}

Json describe(const Amount& amount, Json json = Json::object()) {
    json["count"] = amount.count;
    json["bytes"] = amount.bytes;
    return json;
}

Json describe(const Factors& factors) {
    Json json;
    json["parallel"] = factors.parallel;
    json["load_balance"] = factors.load_balance;
    json["communication"] = factors.communication;
    return json;
}

// A row's name and place. Those of a stretch are its ends'.
Json identify(const Row& row) {
    if (!row.to) return describe(row.at);
    Json json;
    json["name"] = words::row(row);
    json["from"] = describe(row.at);
    json["to"] = describe(*row.to);
    return json;
}

Json describe_location(const Report& report, uint32_t location) {
    Json json;
    json["rank"] = report.definitions.locations[location].rank;
    json["thread"] = report.definitions.locations[location].thread;
    return json;
}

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
    add_counts(json, report, row.counts);
    return json;
}

Json describe_site(const Report& report, const Row& row) {
    Json json = describe_row(report, row);
    json["label"] = words::row(row);
    json["waiting_s"] = report.knows_waits() ? row.waiting : NAN;
    json["critical_path_s"] = report.from_totals ? NAN : row.critical;
    return json;
}

Listing list_rows(const char* name, const Report& report, const std::vector<Row>& rows, bool stretches,
                  Json (*entry)(const Report&, const Row&)) {
    std::vector<const Row*> chosen;
    for (const Row& row : rows) {
        if (row.time.threads > 0 && row.to.has_value() == stretches && row.role != Role::invented)
            chosen.push_back(&row);
    }
    keep_largest(chosen, [](const Row* row) { return row->time.sum; });
    return {name, chosen.size(),
            [&report, chosen, entry](size_t index) { return entry(report, *chosen[index]); }};
}

Json describe_waits(const Report& report, const std::array<double, wait_kinds>& waits) {
    Json json;
    for (size_t kind = 0; kind < wait_kinds; ++kind)
        json[std::string(wait_names[kind]) + "_s"] = report.knows_waits() ? waits[kind] : NAN;
    return json;
}

void add_times(Json& json, const Thread& thread) {
    for (size_t activity = 0; activity < activities; ++activity) {
        json[std::string(activity_names[activity]) + "_s"] =
            thread.present ? Json(thread.time[activity]) : Json();
    }
}

void add_thread(Json& json, const Report& report, const Thread& thread) {
    json["calls"] = thread.calls;
    add_times(json, thread);
    json["waits"] = describe_waits(report, thread.waits);
    json["critical_path_s"] = report.from_totals ? NAN : thread.critical;
    json["sent"] = describe(thread.sent);
    add_counts(json, report, thread.counts);
    add_counts(json["in_computation"], report, thread.computation_counts);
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
        add_counts(region, report, share.counts);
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
    Json json;
    json["rank"] = rank;
    json["host"] = first->host;
    json["threads"] = next - first;
    json["peak_memory_bytes"] = count_or_null(first->placement.peak_memory);
    add_thread(json, report, sum);
    return json;
}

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

Json describe_run(const Report& report) {
    const Definitions& definitions = report.definitions;
    Json json;
    json["ranks"] = definitions.ranks;
    json["threads"] = definitions.locations.size();
    json["wall_s"] = report.wall;
    json["complete"] = report.complete;
    json["missing_ranks"] = report.missing_ranks;
    json["mode"] = text_or_null(definitions.property("RANKSCOPE::MODE"));
    json["events"] = report.events;
    json["command"] = text_or_null(definitions.property("RANKSCOPE::COMMAND"));
    json["tracer"] = text_or_null(definitions.creator);
    json["overhead_s"] = report.overhead;
    json["stretch_s"] = report.chosen ? Json(*report.chosen) : Json();
    return json;
}

Json describe_efficiency(const Efficiency& efficiency) {
    Json json = describe(efficiency.overall);
    json["mpi"] = efficiency.mpi ? describe(*efficiency.mpi) : Json();
    json["openmp"] = efficiency.openmp ? describe(*efficiency.openmp) : Json();
    json["from_s"] = efficiency.from;
    json["to_s"] = efficiency.to;
    json["threads"] = efficiency.threads;
    return json;
}

Listing list_sizes(const Report& report) {
    std::vector<size_t> classes;
    for (size_t bits = 0; bits < size_classes; ++bits) {
        if (report.sizes[bits].count > 0) classes.push_back(bits);
    }
    return {"message_sizes", classes.size(), [&report, classes](size_t index) {
                const uint64_t least = classes[index] == 0 ? 0 : uint64_t{1} << (classes[index] - 1);
                Json json;
                json["min_bytes"] = least;
                json["max_bytes"] = least == 0 ? 0 : 2 * least - 1;
                return describe(report.sizes[classes[index]], json);
            }};
}

Json describe_link(const Report&, const Link& link) {
    Json json;
    json["sender"] = link.sender;
    json["receiver"] = link.receiver;
    return describe(link.amount, json);
}

Json describe_last_call(const Report&, const LastCall& last) {
    Json json;
    json["rank"] = last.rank;
    json.update(describe(last.at));
    return json;
}

Json describe_finding(const Report& report, const Finding& finding) {
    Json json;
    json["kind"] = finding.kind;
    json["title"] = finding.title;
    json["text"] = finding.text;
    json["cost_s"] = finding.cost;
    const Row& row = finding.row != none ? report.rows[finding.row] : Row{};
    json.update(describe(finding.kind == "imbalance" ? *row.to : row.at));
    json["functions"] = Json::array();
    for (const Share& function : finding.functions) {
        json["functions"].emplace_back(
            describe_place(report.functions[function.who].hottest_line()))["time_s"] = function.time;
    }
    json["culprit"] = finding.culprit == none ? Json() : describe_location(report, finding.culprit);
    json["cause"] = finding.cause_row == none ? Json() : identify(report.rows[finding.cause_row]);
    return json;
}

Json describe_wait_state(const Report& report, const WaitState& state) {
    constexpr size_t most_awaited = 16;
    const auto timed = [](Json json, double time) {
        json["time_s"] = time;
        return json;
    };
    Json json;
    json["kind"] = wait_names[index_of(state.kind)];
    json.update(describe(report.rows[state.row].at));
    json["count"] = state.count;
    json["time_s"] = state.time;
    json["cost_s"] = state.cost;
    json["culprit"] = describe_location(report, state.culprits[0].who);
    json["cause"] = state.code.empty() ? Json() : identify(report.rows[state.code[0].who]);
    for (const char* key : {"ranks", "awaited", "causes"}) json[key] = Json::array();
    for (const Share& rank : state.ranks)
        json["ranks"].push_back(timed(Json::object({{"rank", rank.who}}), rank.time));
    for (const Share& awaited :
         std::span(state.awaited).first(std::min(state.awaited.size(), most_awaited))) {
        json["awaited"].push_back(timed(describe_location(report, awaited.who), awaited.time));
    }
    for (const Cause& cause : state.causes) {
        Json entry = describe_location(report, cause.location);
        entry.update(identify(report.rows[cause.row]));
        json["causes"].push_back(timed(entry, cause.time));
    }
    return json;
}

Listing list_critical_path(const Report& report) {
    const std::vector<uint32_t> rows = largest(report.rows, &Row::critical);
    return {"critical_path", rows.size(), [&report, rows](size_t index) {
                const Row& row = report.rows[rows[index]];
                Json json = identify(row);
                json["activity"] = activity_names[index_of(row.activity)];
                json["time_s"] = row.critical;
                json["share"] = row.critical / report.critical_length;
                return json;
            }};
}

template <typename Item>
Listing list(const char* name, const Report& report, const std::vector<Item>& items,
             Json (*entry)(const Report&, const Item&)) {
    return {name, items.size(),
            [&report, &items, entry](size_t index) { return entry(report, items[index]); }};
}

}  // namespace

Document::Document(const Report& report) {
    head["schema"] = 1;
    head["run"] = describe_run(report);
    head["notes"] = report.notes;
    head["efficiency"] = describe_efficiency(report.efficiency);
    Thread all;
    for (const Thread& thread : report.threads) {
        if (thread.in_model) all += thread;
    }
    all.present = true;
    add_times(head["time"], all);
    head["waits"] = describe_waits(report, report.waits);
    head["messages"] = describe(report.messages);
    head["messages"]["unmatched_sends"] = report.matches.unmatched_sends;
    head["messages"]["unmatched_receives"] = report.matches.unmatched_receives;
    head["messages"]["received_before_sent"] = report.matches.received_before_sent;
    for (size_t kind = 0; kind < volumes; ++kind)
        head["volume"][volume_names[kind]] = describe(report.volume[kind]);
    const Sampling& sampling = report.sampling;
    head["samples"] = {{"count", sampling.count},
                       {"in_runtimes", sampling.in_runtimes},
                       {"lost", sampling.lost},
                       {"period_s", sampling.period}};
    listings = {
        list("findings", report, report.findings, describe_finding),
        list("last_calls", report, report.last_calls, describe_last_call),
        list("counters", report, report.definitions.counters, describe_counter),
        list("derived", report, report.derived, describe_derived),
        list("wait_states", report, report.wait_states, describe_wait_state),
        list_critical_path(report),
        list_rows("regions", report, report.regions, false, describe_row),
        list_rows("call_sites", report, report.call_sites, false, describe_site),
        list_rows("computation", report, report.rows, true, describe_site),
        {"ranks", report.definitions.ranks, [&](size_t rank) { return describe_rank(report, rank); }},
        {"threads", report.threads.size(),
         [&](size_t location) { return describe_thread(report, location); }},
        list_functions(report),
        list_tree("top_down", report, report.top_down),
        list_tree("bottom_up", report, report.bottom_up),
        list_sizes(report),
        list("matrix", report, report.matrix, describe_link),
    };
}

std::string to_text(const Json& json) {
    return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

// One entry to a line, which suits grep and diff.
void write_json(const Report& report, std::ostream& out) {
    const Document document(report);
    const char* separator = "{\n";
    for (const auto& [key, value] : document.head.items()) {
        out << std::exchange(separator, ",\n") << to_text(key) << ": " << to_text(value);
    }
    for (const Listing& listing : document.listings) {
        out << ",\n" << to_text(listing.name) << ": [";
        for (size_t index = 0; index < listing.size; ++index) {
            out << (index > 0 ? ",\n  " : "\n  ") << to_text(listing.entry(index));
        }
        out << ']';
    }
    out << "\n}\n";
}

}  // namespace rankscope::report
