#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <set>

#include "tools/report/findings/io.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using words::duration;
using words::percent;

constexpr size_t most_findings = 10;
constexpr double least_share = 0.01;
constexpr double distorting_share = 0.1;

// The one location that caused most of the wait, or else the ranks that share the blame.
std::string name_culprits(const Report& report, const WaitState& state) {
    const Definitions& definitions = report.definitions;
    const Share& worst = state.culprits[0];
    if (worst.time >= 0.6 * state.time) return words::location(definitions, worst.who);
    std::set<uint32_t> sorted;
    for (const Share& culprit : state.culprits) {
        if (culprit.time >= worst.time / 3) sorted.insert(definitions.locations[culprit.who].rank);
    }
    const std::vector ranks(sorted.begin(), sorted.end());
    if (ranks.size() == 1) return "mainly " + words::ranks(ranks);
    return fmt::format("{} (most: {}, {})", words::ranks(ranks), words::location(definitions, worst.who),
                       percent(worst.time / state.time));
}

// The ranks that wait longest: the rank that was late also waits a little, now and then.
std::vector<uint32_t> main_waiters(const WaitState& state) {
    double longest = 0;
    for (const Share& rank : state.ranks) longest = std::max(longest, rank.time);
    std::vector<uint32_t> ranks;
    for (const Share& rank : state.ranks) {
        if (rank.time >= longest / 10) ranks.push_back(rank.who);
    }
    return ranks;
}

Finding explain_wait(const Report& report, const Sections& sections, const WaitState& state) {
    const WaitTraits& wait = traits(state.kind);
    const std::vector<uint32_t> waiters = main_waiters(state);
    const bool of_threads = wait.of_threads;
    Finding finding;
    finding.kind = wait.finding;
    finding.title = fmt::format("{} {}", wait.title, words::call(report.rows[state.row].at));
    finding.cost = state.cost;
    finding.row = state.row;
    finding.culprit = state.culprits[0].who;
    finding.text =
        fmt::format("{}{} wait{} there for {} in total, because of {}.", of_threads ? "threads of " : "",
                    words::ranks(waiters), waiters.size() == 1 && !of_threads ? "s" : "",
                    duration(state.time), name_culprits(report, state));
    finding.text[0] = static_cast<char>(std::toupper(finding.text[0]));
    if (state.code.empty()) return finding;
    finding.cause_row = state.code[0].who;
    const double share = state.code[0].time / state.time;
    finding.text += fmt::format(
        " {} spent in {}.",
        share >= 0.9 ? "The extra time is" : fmt::format("Of the extra time, {:.0f}% is", share * 100),
        words::code(report.rows[finding.cause_row]));
    // Each team has a slowest thread of its own.
    std::vector<Share> others = state.waiters;
    const std::vector<Location>& locations = report.definitions.locations;
    std::erase_if(others, [&](const Share& other) {
        return of_threads != (locations[other.who].rank == locations[finding.culprit].rank);
    });
    name_extra_functions(report, of_threads ? sections.of_threads : sections.of_ranks, others, finding);
    return finding;
}

Finding explain_serial(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    Finding finding{
        FindingKind::idle_threads,
        fmt::format("{} {}", traits(WaitKind::idle_threads).title, words::call(row.at)),
        fmt::format("Only master threads work in {}, for {} each. The other threads idle for {} in total.",
                    words::code(row), duration(row.in_phase / row.time.threads), duration(row.idling)),
        row.idling / report.efficiency.threads,
        index,
        index,
        row.time.max_location};
    name_serial_functions(report, finding);
    return finding;
}

Finding explain_tracer(const Report& report) {
    Spread own;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Thread& thread = report.threads[location];
        if (thread.in_model) own.add(thread.time_in(Activity::tracer) - thread.unmeasured, location);
    }
    return {
        FindingKind::tracer_time, "The tracer's own work",
        fmt::format("It took {} on {}, for such work as learning new call paths and writing out records. It "
                    "counts neither as MPI nor as computation, but others may have waited for it.",
                    duration(own.max), words::location(report.definitions, own.max_location)),
        own.mean()};
}

// Time in a call that is not waiting for a partner to arrive.
Finding explain_call(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    const double time = row.in_phase - (report.from_totals ? 0 : row.waiting);
    const bool in_mpi = row.activity == Activity::mpi;
    // While a master is in MPI, its workers have nothing to do either.
    const uint32_t threads = in_mpi && row.time.threads <= report.definitions.ranks
                                 ? report.efficiency.ranks
                                 : report.efficiency.threads;
    const bool may_wait = !report.from_totals && row.maybe_waiting >= time / 10;
    std::string text = fmt::format("It takes {} in total{}", duration(time),
                                   report.from_totals            ? ", waiting included"
                                   : may_wait && row.waiting > 0 ? ", besides its known waits"
                                   : row.waiting >= time / 100   ? ", besides waiting"
                                                                 : "");
    if (row.calls_in_phase > 0) {
        const auto calls = static_cast<double>(row.calls_in_phase);
        text += fmt::format(": {} of {}", words::counted(row.calls_in_phase, "call"), duration(time / calls));
        if (row.bytes > 0) text += fmt::format(" and {}", words::bytes(row.bytes / row.calls));
        if (calls > 1) text += " on average";
    }
    if (may_wait) {
        text +=
            fmt::format(". For {} of that, the partner is unknown, so waiting cannot be told from transfer",
                        duration(row.maybe_waiting));
    }
    return {
        in_mpi ? FindingKind::mpi_time : FindingKind::openmp_time,
        (in_mpi && !report.from_totals && !may_wait ? "Communication in " : "Time in ") + words::call(row.at),
        text + ".",
        time / std::max(threads, row.time.threads),
        index,
        none,
        none};
}

// A call that never returned has no record of what it waited for.
std::optional<Finding> explain_hang(const Report& report, uint32_t index, const Finding& call) {
    std::vector<uint32_t> ranks;
    for (const LastCall& last : report.last_calls) {
        if (last.at == report.rows[index].at) ranks.push_back(last.rank);
    }
    if (ranks.empty()) return std::nullopt;
    Finding finding = call;
    finding.kind = FindingKind::cut_short;
    finding.title = "The run ended at " + words::call(report.rows[index].at);
    finding.text = fmt::format("It is the last call of {}. The longest time that a thread spent in it is {}.",
                               words::ranks(ranks), duration(report.rows[index].time.max));
    if (!report.first_death.empty()) finding.text += " " + report.first_death;
    return finding;
}

}  // namespace

std::vector<Finding> make_findings(const Tables& tables, const RowMaps& maps, Report& report) {
    if (report.efficiency.threads == 0) return {};
    const double least = least_share * report.efficiency.recorded;
    const double distorting = distorting_share * report.efficiency.recorded;
    const Sections sections(report, maps);
    std::vector<Finding> findings;
    if (report.from_totals) findings = find_imbalances(tables, maps, sections, report, least);
    for (const WaitState& state : report.wait_states) {
        // Threads idle because of serial code or of MPI, and each of those has a finding of its own.
        if (!report.from_totals && state.kind != WaitKind::idle_threads && state.cost > least)
            findings.push_back(explain_wait(report, sections, state));
    }
    for (uint32_t index = 0; index < report.rows.size(); ++index) {
        const Row& row = report.rows[index];
        if (row.idling / report.efficiency.threads > least) findings.push_back(explain_serial(report, index));
        const bool overhead = row.activity == Activity::mpi || row.activity == Activity::openmp;
        if (!overhead || row.is_start_or_end() || row.in_phase == 0) continue;
        const Finding call = explain_call(report, index);
        if (call.cost > least) findings.push_back(explain_hang(report, index, call).value_or(call));
    }
    std::ranges::move(find_slow_io(tables, maps, report, least), std::back_inserter(findings));
    for (const Finding& blocking : find_blocking(report)) {
        if (blocking.cost > least) findings.push_back(blocking);
    }
    for (const Finding& placement : judge_placement(report)) {
        if (placement.cost > least) findings.push_back(placement);
    }
    if (const Finding tracer = explain_tracer(report); tracer.cost > distorting) findings.push_back(tracer);

    // Waiting for a CPU distorts all other figures, and an imbalance is the reason for the time in a call.
    const auto rank = [&](const Finding& finding) {
        return std::pair(finding.cost > distorting && traits(finding.kind).distorts,
                         finding.kind == FindingKind::imbalance ? 1.5 * finding.cost : finding.cost);
    };
    keep_largest(findings, rank, most_findings);
    return findings;
}

}  // namespace rankscope::report
