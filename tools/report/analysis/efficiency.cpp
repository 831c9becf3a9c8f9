#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include <numeric>

#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t computation = index_of(Activity::computation);

TimeSpan own_focus(const Plan& plan, const LocationTotals& master) {
    const Ticks limit = master.from_totals != 0 ? UINT64_MAX : plan.focus_limit;
    const Ticks begin = master.init_end != 0 ? master.init_end : master.first;
    return {plan.chosen.clamp(begin),
            plan.chosen.clamp(std::max(begin, std::min(master.end_of_work(), limit)))};
}

Ticks recorded(const Plan& plan, const LocationTotals& master) {
    const Ticks length = own_focus(plan, master).length();
    return length - std::min(length, master.unmeasured);
}

// Those that were not recorded, or whose records end while other ranks go on to MPI_Finalize. Totals have no
// times, so they cannot be cut off where the first rank died.
std::vector<uint32_t> unknown_ranks(const Plan& plan, const Tables& tables, TimeSpan focus,
                                    const Report& report) {
    bool some_finalized = false;
    tables.locations.for_each(
        [&](const LocationTotals& totals) { some_finalized = some_finalized || totals.finalize_begin != 0; });
    std::vector<uint32_t> ranks;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (where.thread != 0) continue;
        const LocationTotals totals = tables.locations.only(location);
        const bool ends_early = (some_finalized && totals.finalize_begin == 0 && totals.last < focus.end) ||
                                (report.from_totals && totals.last == plan.focus_limit);
        if (!report.threads[location].in_model || (ends_early && !report.complete))
            ranks.push_back(where.rank);
    }
    return ranks;
}

// With --phase, that stands for the runtime.
Ticks longest_time_in_named_phase(const Tables& tables, const Report& report) {
    Ticks longest = 0;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const auto times = tables.locations.only(location).time;
        if (report.threads[location].in_model)
            longest = std::max(longest, std::accumulate(times.begin(), times.end(), Ticks{0}));
    }
    return longest;
}

Factors factors(const Spread& useful, double runtime) {
    return {useful.mean() / runtime, useful.mean() / useful.max, useful.max / runtime};
}

}  // namespace

std::optional<FirstDeath> find_first_death(const Plan& plan, const Tables& tables) {
    // Ranks that are killed together do not die at quite the same moment.
    constexpr double least_seconds = 0.1;
    const Definitions& definitions = plan.definitions;
    // Only our own archives record deaths, and a trace that went on as totals ends before them.
    if (definitions.complete || (!plan.covers_all && definitions.mode != Definitions::Mode::trace))
        return std::nullopt;
    FirstDeath first{none, UINT64_MAX, 0};
    Ticks last_start = 0;
    LocationTotals survivor;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        if (definitions.locations[location].thread != 0 || totals.init_end == 0) continue;
        last_start = std::max(last_start, totals.init_end);
        if (totals.end_of_work() > survivor.end_of_work()) survivor = totals;
        if (totals.finalize_begin == 0 && totals.last < first.time) first = {location, totals.last, 0};
    }
    if (first.location == none || survivor.finalize_begin != 0 || first.time <= last_start)
        return std::nullopt;
    first.outlived_by = survivor.last - first.time;
    return definitions.seconds(first.outlived_by) >= least_seconds ? std::optional(first) : std::nullopt;
}

TimeSpan find_focus(const Plan& plan, const Tables& tables) {
    TimeSpan focus{UINT64_MAX, 0};
    uint32_t location = 0;
    tables.locations.for_each([&](const LocationTotals& totals) {
        if (plan.definitions.locations[location++].thread != 0 || totals.last == 0) return;
        const TimeSpan own = own_focus(plan, totals);
        focus = {std::min(focus.begin, own.begin), std::max(focus.end, own.end)};
    });
    return focus.begin < focus.end ? focus : TimeSpan{plan.span.begin, plan.span.begin};
}

void summarise_efficiency(const Plan& plan, const Tables& tables, TimeSpan focus, Report& report) {
    const Definitions& definitions = plan.definitions;
    const double runtime = definitions.seconds(
        plan.chosen_phases.empty() ? focus.length() : longest_time_in_named_phase(tables, report));
    Spread useful;
    Spread outside_mpi;
    Ticks most_recorded = 0;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        if (definitions.locations[location].thread == 0)
            most_recorded = std::max(most_recorded, recorded(plan, tables.locations.only(location)));
    }
    Spread unmeasured;
    double rank_unmeasured = 0;
    double rank_outside_mpi = 0;
    bool has_workers = false;
    bool rank_is_measured = true;
    bool has_pauses = false;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        const bool master = definitions.locations[location].thread == 0;
        Thread& thread = report.threads[location];
        if (!thread.present) continue;
        for (size_t activity = 0; activity < activities; ++activity) {
            thread.time[activity] = definitions.seconds(totals.time[activity]);
        }
        if (master) {
            const Ticks length = own_focus(plan, totals).length();
            // A short window leaves all ranks with little, and a rank that was left out has far less.
            rank_is_measured = totals.unmeasured * 10 <= length * 9 ||
                               (recorded(plan, totals) * 10 >= most_recorded && most_recorded > 0);
            // A pause leaves OpenMP recorded, and MPI calls within a team then pass for computation.
            const Ticks harmless = definitions.locations.size() > definitions.ranks ? 0 : length / 100;
            has_pauses = has_pauses || (rank_is_measured && totals.unmeasured > harmless);
            rank_unmeasured = thread.unmeasured;
        }
        thread.in_model = thread.in_model && rank_is_measured;
        if (!thread.in_model) continue;
        double& idle = thread.time[index_of(Activity::idle)];
        idle = 0;
        const double busy = std::accumulate(thread.time.begin(), thread.time.end(), 0.0);
        idle = std::max(0.0, runtime - busy);
        if (master) rank_outside_mpi = busy - thread.time_in(Activity::mpi);
        report.efficiency.ranks += master ? 1 : 0;
        has_workers = has_workers || !master;
        useful.add(thread.time[computation], location);
        unmeasured.add(rank_unmeasured, location);
        outside_mpi.add(rank_outside_mpi, location);
    }

    Efficiency& efficiency = report.efficiency;
    efficiency.from = definitions.seconds(focus.begin - std::min(focus.begin, definitions.begin));
    efficiency.to = efficiency.from + runtime;
    efficiency.recorded = runtime - unmeasured.mean();
    efficiency.threads = useful.threads;
    if (has_pauses || useful.threads == 0) {
        report.notes.emplace_back(
            "Recording was off for part of the run. For efficiencies, choose a recorded time range with "
            "--from "
            "and --to.");
        return;
    }
    if (const std::vector<uint32_t> ranks = unknown_ranks(plan, tables, focus, report); !ranks.empty()) {
        report.notes.push_back(
            fmt::format("There are no efficiencies, as the trace lacks some or all of the time of {}.",
                        words::ranks(ranks)));
        return;
    }
    if (runtime == 0) return;
    const Factors overall = efficiency.overall = factors(useful, runtime);
    if (!has_workers) return;
    const Factors mpi = factors(outside_mpi, runtime);
    efficiency.mpi = mpi;
    efficiency.openmp = {overall.parallel / mpi.parallel, overall.load_balance / mpi.load_balance,
                         overall.communication / mpi.communication};
}

}  // namespace rankscope::report
