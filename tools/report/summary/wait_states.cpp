#include "tools/report/summary/wait_states.hpp"

#include <fmt/core.h>

#include "tools/report/exchange/key_map.hpp"
#include "tools/report/summary/ranking.hpp"
#include "tools/report/summary/sections.hpp"
#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_causes = 16;

struct Tally {
    WaitState state;
    std::map<uint32_t, double> awaited;
    KeyMap<int64_t> excess;  // in instants, by location and row
};

using Tallies = std::map<std::pair<uint32_t, uint32_t>, Tally>;  // by row and kind

std::vector<Share> longest_first(const std::map<uint32_t, double>& times) {
    std::vector<Share> shares;
    shares.reserve(times.size());
    for (const auto& [who, time] : times) shares.push_back({who, time});
    keep_largest(shares, &Share::time);
    return shares;
}

// Between two meetings, the awaited location did all that the waiting one did, and more. What it did more is
// the cause. Where either was itself waiting, the code that it waited for stands in.
void compare_histories(const States& states, uint32_t waiter, const SampledWait& wait,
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
    for (uint32_t instant = wait.since; instant < wait.end; ++instant) {
        const uint32_t late = states.root(wait.culprit, instant);
        const uint32_t early = states.root(waiter, instant);
        if (instant < wait.begin) {
            if (early == late) continue;
            add(less, pair_key(early == waiter ? wait.culprit : early, states.row(early, instant)), -1);
        }
        add(more, pair_key(late, states.row(late, instant)), 1);
    }
    add(more, UINT64_MAX, 0);
    add(less, UINT64_MAX, 0);
}

// What remains of each row's excess once the waiters' counterparts are taken from it, as a share.
std::map<uint32_t, double> remaining_shares(const Report& report, const RowMaps& sorted_maps,
                                            const Tally& tally) {
    std::map<uint32_t, double> extra;
    std::map<uint32_t, double> elsewhere;
    for (const auto& [key, instants] : tally.excess) {
        const auto row = static_cast<uint32_t>(key);
        if (row == none) continue;
        if (instants > 0) {
            extra[row] += static_cast<double>(instants);
        } else if (!std::ranges::binary_search(sorted_maps[key >> 32], row)) {
            elsewhere[row] -= static_cast<double>(instants);
        }
    }
    std::map<uint32_t, double> shares = extra;
    cancel_counterparts(report, shares, elsewhere);
    for (auto& [row, share] : shares) share /= extra[row];
    return shares;
}

// The sampled excess says where the exactly known time goes.
void name_causes(const std::map<uint32_t, double>& shares, Tally& tally) {
    WaitState& state = tally.state;
    state.awaited = longest_first(tally.awaited);
    std::vector<std::pair<double, uint64_t>> ranked;
    for (const auto& [key, instants] : tally.excess) {
        const auto share = shares.find(static_cast<uint32_t>(key));
        if (instants > 0 && share != shares.end() && share->second > 0)
            ranked.emplace_back(-static_cast<double>(instants) * share->second, key);
    }
    std::sort(ranked.begin(), ranked.end());
    double total = 0;
    for (const auto& [instants, key] : ranked) total += instants;
    std::map<uint32_t, double> by_location;
    std::map<uint32_t, double> by_row;
    for (const auto& [instants, key] : ranked) {
        const Cause cause{static_cast<uint32_t>(key >> 32), static_cast<uint32_t>(key),
                          state.time * instants / total};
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
    tables.matches.for_each(tables.matches.chunks(), [&](const MatchTotals& totals) {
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
    Tallies tallies;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const uint32_t rank = definitions.locations[location].rank;
        const std::vector<RowTotals> rows = tables.rows.all(location);
        tables.wait_totals.for_each(tables.wait_totals.chunks(location), [&](const WaitTotal& total) {
            const double time = definitions.seconds(total.ticks);
            Tally& tally = tallies[{maps[location][total.row], total.kind}];
            WaitState& state = tally.state;
            state.row = maps[location][total.row];
            state.kind = static_cast<WaitKind>(total.kind);
            state.count += total.count;
            state.time += time;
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
            tally.awaited[total.culprit] += time;
            report.waits[total.kind] += time;
            report.threads[location].waits[total.kind] += time;
            report.rows[state.row].waiting += time;
        });
        tables.sampled_waits.for_each(tables.sampled_waits.chunks(location), [&](const SampledWait& wait) {
            compare_histories(states, location, wait, tallies[{maps[location][wait.row], wait.kind}].excess);
        });
    }
    RowMaps sorted_maps = maps;
    for (std::vector<uint32_t>& map : sorted_maps) std::ranges::sort(map);
    for (auto& [key, tally] : tallies) {
        name_causes(remaining_shares(report, sorted_maps, tally), tally);
        report.wait_states.push_back(std::move(tally.state));
    }
    keep_largest(report.wait_states, &WaitState::time);
    note_unmatched(tables, report);
    add_unknown_waits(tables, maps, report);
}

}  // namespace rankscope::report
