#include "tools/report/analysis/steps.hpp"

#include <fmt/format.h>

#include "tools/report/analysis/sections.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_causes = 16;

struct WaitSums {
    WaitState state;
    std::map<uint32_t, double> awaited;
    KeyMap<int64_t> excess;  // in snapshots, by location and row
};

using SumsByWait = std::map<std::pair<uint32_t, uint32_t>, WaitSums>;  // by row and kind

// Since they last synchronised, the awaited location did all that the waiting one did, and more. What it did
// more is the cause. Where either was itself waiting, the code that it waited for stands in.
void compare_histories(const States& states, uint32_t waiter, const SnapshotWait& wait,
                       KeyMap<int64_t>& excess) {
    struct Pending {
        uint64_t key = 0;
        int64_t sum = 0;
    };
    Pending more;
    Pending less;
    const auto add = [&](Pending& pending, uint64_t key, int64_t amount) {
        if (key != pending.key && pending.sum != 0) excess[pending.key] += std::exchange(pending.sum, 0);
        pending = {key, pending.sum + amount};
    };
    for (uint32_t snapshot = wait.since; snapshot < wait.end; ++snapshot) {
        const uint32_t late = states.root(wait.culprit, snapshot);
        const uint32_t early = states.root(waiter, snapshot);
        if (snapshot < wait.begin) {
            if (early == late) continue;
            add(less, pair_key(early == waiter ? wait.culprit : early, states.row(early, snapshot)), -1);
        }
        add(more, pair_key(late, states.row(late, snapshot)), 1);
    }
    add(more, UINT64_MAX, 0);
    add(less, UINT64_MAX, 0);
}

// What remains of each row's excess once the waiters' counterparts are taken from it, as a share.
std::map<uint32_t, double> remaining_shares(const Report& report, const RowMaps& sorted_maps,
                                            const WaitSums& sums) {
    std::map<uint32_t, double> extra;
    std::map<uint32_t, double> elsewhere;
    for (const auto& [key, snapshots] : sums.excess) {
        const auto row = static_cast<uint32_t>(key);
        if (row == none) continue;
        if (snapshots > 0) {
            extra[row] += static_cast<double>(snapshots);
        } else if (!std::ranges::binary_search(sorted_maps[key >> 32], row)) {
            elsewhere[row] -= static_cast<double>(snapshots);
        }
    }
    std::map<uint32_t, double> shares = extra;
    cancel_counterparts(report, shares, elsewhere);
    for (auto& [row, share] : shares) share /= extra[row];
    return shares;
}

// The sampled excess says where the exactly known time goes.
void name_causes(const std::map<uint32_t, double>& shares, WaitSums& sums) {
    WaitState& state = sums.state;
    state.awaited = longest_first(sums.awaited);
    std::vector<std::pair<double, uint64_t>> ranked;
    for (const auto& [key, snapshots] : sums.excess) {
        const auto share = shares.find(static_cast<uint32_t>(key));
        if (snapshots > 0 && share != shares.end() && share->second > 0)
            ranked.emplace_back(-static_cast<double>(snapshots) * share->second, key);
    }
    std::sort(ranked.begin(), ranked.end());
    double total = 0;
    for (const auto& [snapshots, key] : ranked) total += snapshots;
    std::map<uint32_t, double> by_location;
    std::map<uint32_t, double> by_row;
    for (const auto& [snapshots, key] : ranked) {
        const Cause cause{static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key),
                          state.time * snapshots / total};
        by_location[cause.location] += cause.time;
        by_row[cause.row] += cause.time;
        if (state.causes.size() < most_causes) state.causes.push_back(cause);
    }
    state.culprits = ranked.empty() ? state.awaited : longest_first(by_location);
    state.code = longest_first(by_row);
}

void add_unknown_waits(const Tables& tables, const RowMaps& maps, Report& report) {
    double total = 0;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        for (const UnknownWait& wait : tables.unknown_waits.all(location)) {
            report.rows[maps[location][wait.row]].maybe_waiting += report.definitions.seconds(wait.ticks);
            total += report.definitions.seconds(wait.ticks);
        }
    }
    if (total <= report.efficiency.runtime() * report.efficiency.ranks / 100) return;
    report.notes.push_back(fmt::format(
        "For {} in MPI calls, waiting cannot be told from transfer, as the trace does not say when the "
        "partners came. Wait states and the critical path leave that waiting out.",
        words::duration(total)));
}

void note_unmatched(const Tables& tables, Report& report) {
    MatchTotals& sum = report.matches;
    tables.matches.for_each([&](const MatchTotals& totals) {
        sum.unmatched_sends += totals.unmatched_sends;
        sum.unmatched_receives += totals.unmatched_receives;
        sum.received_before_sent += totals.received_before_sent;
    });
    if (sum.unmatched_sends + sum.unmatched_receives > 0) {
        report.notes.push_back(fmt::format(
            "No partner was found for {} and {}; waits for them are not counted.",
            words::counted(sum.unmatched_sends, "send"), words::counted(sum.unmatched_receives, "receive")));
    }
    if (sum.received_before_sent > 0) {
        report.notes.push_back(
            fmt::format("The ranks' clocks differ: {} arrived before being sent. Waits may be wrong.",
                        words::counted(sum.received_before_sent, "message")));
    }
}

}  // namespace

void summarise_waits(const Tables& tables, const RowMaps& maps, const States& states, Report& report) {
    const Definitions& definitions = report.definitions;
    std::vector<uint32_t> rank_threads(definitions.ranks, 0);
    for (uint32_t location = 0; location < maps.size(); ++location) {
        rank_threads[definitions.locations[location].rank] += report.threads[location].in_model ? 1 : 0;
    }
    SumsByWait by_wait;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const uint32_t rank = definitions.locations[location].rank;
        const std::vector<RowTotals> rows = tables.rows.all(location);
        tables.wait_totals.for_each(location, [&](const WaitTotal& total) {
            const double time = definitions.seconds(total.ticks);
            WaitSums& sums = by_wait[{maps[location][total.row], total.kind}];
            WaitState& state = sums.state;
            state.row = maps[location][total.row];
            state.kind = static_cast<WaitKind>(total.kind);
            state.count += total.count;
            state.time += time;
            if (const Instance longest = instance_of(definitions, location, total.longest);
                longest.length() > state.longest.length())
                state.longest = longest;
            // While a master waits outside a team, its workers have nothing to do either.
            const bool holds_up_rank =
                definitions.locations[location].thread == 0 && rows[total.row].in_team == 0;
            state.cost += time * (holds_up_rank ? rank_threads[rank] : 1) /
                          std::max({report.efficiency.threads, report.rows[state.row].time.threads, 1U});
            if (state.waiters.empty() || state.waiters.back().who != location)
                state.waiters.push_back({location, 0});
            state.waiters.back().time += time;
            if (state.ranks.empty() || state.ranks.back().who != rank) state.ranks.push_back({rank, 0});
            state.ranks.back().time += time;
            sums.awaited[total.culprit] += time;
            report.waits[total.kind] += time;
            report.threads[location].waits[total.kind] += time;
            report.rows[state.row].waiting += time;
        });
        tables.snapshot_waits.for_each(location, [&](const SnapshotWait& wait) {
            compare_histories(states, location, wait, by_wait[{maps[location][wait.row], wait.kind}].excess);
        });
    }
    RowMaps sorted_maps = maps;
    for (std::vector<uint32_t>& map : sorted_maps) std::ranges::sort(map);
    report.wait_states.reserve(by_wait.size());
    for (; !by_wait.empty(); by_wait.erase(by_wait.begin())) {
        WaitSums& sums = by_wait.begin()->second;
        name_causes(remaining_shares(report, sorted_maps, sums), sums);
        report.wait_states.push_back(std::move(sums.state));
    }
    keep_largest(report.wait_states, &WaitState::time);
    note_unmatched(tables, report);
    add_unknown_waits(tables, maps, report);
}

}  // namespace rankscope::report
