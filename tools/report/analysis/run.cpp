#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

void add_traffic(const Tables& tables, Report& report) {
    for (uint32_t sender = 0; sender < report.definitions.ranks; ++sender) {
        std::map<uint64_t, Amount> by_receiver;
        tables.traffic.for_each(
            sender, [&](const Traffic& traffic) { by_receiver[traffic.receiver] += traffic.amount; });
        for (const auto& [receiver, amount] : by_receiver) {
            report.messages += amount;
            if (receiver != none) report.matrix.push_back({sender, static_cast<uint32_t>(receiver), amount});
        }
    }
}

void note_ending(uint32_t master, const LocationTotals& totals, const std::vector<uint32_t>& row_map,
                 Report& report) {
    const Location& where = report.definitions.locations[master];
    const bool present = report.threads[master].present;
    if (!present) report.missing_ranks.push_back(where.rank);
    // Other tracers do not say that a run was cut short, but it shows.
    const bool foreign = report.definitions.property(otf2::names::complete).empty();
    const bool unfinished = totals.init_end != 0 && totals.finalize_begin == 0;
    if (!present || (foreign && unfinished)) report.complete = false;

    NamedPlace last = totals.last_row != none ? report.rows[row_map[totals.last_row]].at : NamedPlace{};
    if (!where.last_call.empty() && where.last_call != last.name) last = {where.last_call, {}};
    if (!last.name.empty()) report.last_calls.push_back({where.rank, last});
}

void note_first_death(const Plan& plan, Report& report) {
    const Location& where = plan.definitions.locations[plan.first_death->location];
    const auto last = std::ranges::find(report.last_calls, where.rank, &LastCall::rank);
    // Totals tell the last call only of a rank that was inside it.
    const std::string call = last != report.last_calls.end() ? words::call(last->at) : "";
    report.first_death = fmt::format("Rank {} died first, {}{}.", where.rank,
                                     !where.last_call.empty() ? "in "
                                     : call.empty()           ? "outside MPI"
                                                              : "outside MPI, after ",
                                     call);
    report.notes.push_back(fmt::format(
        "{} Others ran for {} more{}.", report.first_death,
        words::duration(plan.definitions.seconds(plan.first_death->outlived_by)),
        plan.focus_limit != UINT64_MAX && !report.from_totals ? ", which findings and efficiencies leave out"
                                                              : ""));
}

// The shortest interval anywhere holds little but the tracer's work for one boundary.
double estimate_overhead(const Definitions& definitions, const Tables& tables) {
    double cost = most_cost_per_boundary;
    tables.locations.for_each([&](const LocationTotals& totals) {
        cost = std::min(cost, definitions.seconds(totals.shortest_interval));
    });
    double most = 0;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        Ticks flushing = 0;
        tables.rows.for_each(location, [&](const RowTotals& row) {
            // While recording was off, the time was the program's.
            if (row.region == none || row.region == definitions.unmeasured_region) return;
            if (definitions.regions[row.region].activity == Activity::tracer) flushing += row.exclusive;
        });
        most = std::max(most, cost * static_cast<double>(totals.boundaries) + definitions.seconds(flushing));
    }
    return most;
}

}  // namespace

void summarise_run(const Plan& plan, const Tables& tables, const RowMaps& maps, Report& report) {
    const Definitions& definitions = plan.definitions;
    report.complete = definitions.complete;
    report.notes = definitions.notes;
    report.from_totals = plan.covers_all && definitions.mode != Definitions::Mode::trace;
    if (report.from_totals) {
        report.notes.emplace_back(
            definitions.mode == Definitions::Mode::profile
                ? "This is a profile. Wait states, the critical path and the timeline need a trace, and "
                  "bytes are those sent."
                : "Times, calls, counters, messages and efficiencies are totals of the whole run. Wait "
                  "states and the timeline cover only the part that was traced, and the critical path "
                  "needs a whole trace.");
    }
    TimeSpan events{UINT64_MAX, 0};
    uint64_t stray_leaves = 0;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        const Location& where = definitions.locations[location];
        Thread& thread = report.threads[location];
        thread.present = totals.events > 0 || totals.last != 0;
        thread.in_model = thread.present && (where.thread == 0 || totals.works_in_focus != 0);
        thread.unmeasured = definitions.seconds(totals.unmeasured);
        report.events += totals.events;
        stray_leaves += totals.stray_leaves;
        if (totals.last != 0)
            events = {std::min(events.begin, totals.first), std::max(events.end, totals.last)};
        for (size_t kind = 0; kind < volumes; ++kind) report.volume[kind] += totals.volume[kind];
        for (size_t size = 0; size < size_classes; ++size) {
            report.sizes[size] += totals.sizes[size];
            thread.sent += totals.sizes[size];
        }
        if (where.thread == 0) note_ending(location, totals, maps[location], report);
    }
    if (report.complete) report.last_calls.clear();
    if (plan.first_death) note_first_death(plan, report);
    if (events.begin < events.end) report.wall = definitions.seconds(events.length());
    if (stray_leaves > 0) {
        report.notes.push_back(
            fmt::format("{} Leave records have no Enter on their thread, and are ignored.", stray_leaves));
    }
    add_traffic(tables, report);
    report.overhead = estimate_overhead(definitions, tables);
}

}  // namespace rankscope::report
