#include "tools/report/summary/efficiency.hpp"

#include <fmt/core.h>

#include <numeric>

#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t computation = index_of(Activity::computation);

Stretch own_phase(const Plan& plan, const LocationTotals& master) {
    const Ticks begin = master.init_end != 0 ? master.init_end : master.first;
    return {plan.chosen.clamp(begin), plan.chosen.clamp(std::max(begin, master.end_of_work()))};
}

std::array<Ticks, activities> master_time(const LocationTotals& totals) {
    std::array<Ticks, activities> time =
        totals.finalize_begin != 0 ? totals.time_before_finalize : totals.time;
    for (size_t activity = 0; activity < activities; ++activity) {
        time[activity] -= std::min(time[activity], totals.time_before_init[activity]);
    }
    return time;
}

// Teams may run before MPI_Init and after MPI_Finalize. Other activities are cut in the same proportion.
std::array<Ticks, activities> worker_time(const Tables& tables, uint32_t location,
                                          const LocationTotals& totals, Stretch phase) {
    std::array<Ticks, activities> time = totals.time;
    if (totals.from_totals != 0 || time[computation] == 0 ||
        (phase.holds(totals.first) && phase.holds(totals.last)))
        return time;
    Ticks before = time[computation];
    Ticks until = time[computation];
    tables.milestones.for_each(tables.milestones.chunks(location), [&](const Milestone& milestone) {
        if (milestone.time >= phase.begin) before = std::min(before, milestone.computation);
        if (milestone.time > phase.end) until = std::min(until, milestone.computation);
    });
    const double share = static_cast<double>(until - before) / static_cast<double>(time[computation]);
    for (Ticks& ticks : time) ticks = static_cast<Ticks>(static_cast<double>(ticks) * share);
    return time;
}

// Those that were not recorded, or whose records end while other ranks go on to MPI_Finalize.
std::vector<uint32_t> unknown_ranks(const Tables& tables, Stretch phase, const Report& report) {
    bool some_finalized = false;
    tables.locations.for_each(tables.locations.chunks(), [&](const LocationTotals& totals) {
        some_finalized = some_finalized || totals.finalize_begin != 0;
    });
    std::vector<uint32_t> ranks;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (where.thread != 0) continue;
        const LocationTotals totals = tables.locations.only(location);
        const bool ends_early = some_finalized && totals.finalize_begin == 0 && totals.last < phase.end;
        if (!report.threads[location].in_model || (ends_early && !report.complete))
            ranks.push_back(where.rank);
    }
    return ranks;
}

Factors factors(const Spread& useful, double runtime) {
    return {useful.mean() / runtime, useful.mean() / useful.max, useful.max / runtime};
}

}  // namespace

Stretch parallel_phase(const Plan& plan, const Tables& tables) {
    Stretch phase{UINT64_MAX, 0};
    uint32_t location = 0;
    tables.locations.for_each(tables.locations.chunks(), [&](const LocationTotals& totals) {
        if (plan.definitions.locations[location++].thread != 0 || totals.last == 0) return;
        const Stretch own = own_phase(plan, totals);
        phase = {std::min(phase.begin, own.begin), std::max(phase.end, own.end)};
    });
    return phase.begin < phase.end ? phase : Stretch{plan.span.begin, plan.span.begin};
}

void summarise_efficiency(const Plan& plan, const Tables& tables, Stretch phase, Report& report) {
    const Definitions& definitions = plan.definitions;
    const double runtime = definitions.seconds(phase.length());
    Spread useful;
    Spread outside_mpi;
    Stretch rank_phase = phase;
    double rank_outside_mpi = 0;
    bool has_workers = false;
    bool rank_is_measured = true;
    bool has_pauses = false;
    for (uint32_t location = 0; location < definitions.locations.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        const bool master = definitions.locations[location].thread == 0;
        if (master) rank_phase = own_phase(plan, totals);
        Thread& thread = report.threads[location];
        if (!thread.present) continue;
        const auto ticks = master                  ? master_time(totals)
                           : totals.is_worker != 0 ? worker_time(tables, location, totals, rank_phase)
                                                   : totals.time;
        for (size_t activity = 0; activity < activities; ++activity) {
            thread.time[activity] = definitions.seconds(ticks[activity]);
        }
        if (master) {
            rank_is_measured = totals.unmeasured * 10 <= rank_phase.length() * 9;
            has_pauses = has_pauses || (rank_is_measured && totals.unmeasured * 100 > rank_phase.length());
        }
        thread.in_model = thread.in_model && rank_is_measured;
        if (!thread.in_model) continue;
        double& idle = thread.time[index_of(Activity::idle)];
        idle = 0;
        const double busy = std::accumulate(thread.time.begin(), thread.time.end(), 0.0);
        idle = std::max(0.0, runtime - busy);
        if (master) rank_outside_mpi = busy - thread.time[index_of(Activity::mpi)];
        has_workers = has_workers || !master;
        useful.add(thread.time[computation], location);
        outside_mpi.add(rank_outside_mpi, location);
    }

    Efficiency& efficiency = report.efficiency;
    efficiency.from = definitions.seconds(phase.begin - std::min(phase.begin, definitions.begin));
    efficiency.to = efficiency.from + runtime;
    efficiency.threads = useful.threads;
    if (has_pauses || useful.threads == 0) {
        report.notes.emplace_back(
            "Recording was off for part of the run. For efficiencies, choose a recorded stretch with --from "
            "and --to.");
        return;
    }
    if (const std::vector<uint32_t> ranks = unknown_ranks(tables, phase, report); !ranks.empty()) {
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
