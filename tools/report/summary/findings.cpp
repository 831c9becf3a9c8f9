#include "tools/report/summary/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/report/summary/hot_functions.hpp"
#include "tools/report/summary/placement.hpp"
#include "tools/report/summary/ranking.hpp"
#include "tools/report/summary/words.hpp"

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
    std::vector<uint32_t> ranks;
    for (const Share& culprit : state.culprits) {
        if (culprit.time >= worst.time / 3) ranks.push_back(definitions.locations[culprit.who].rank);
    }
    std::sort(ranks.begin(), ranks.end());
    ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
    if (ranks.size() == 1) return "mainly " + words::ranks(ranks);
    return fmt::format("{} (most: {}, {})", words::ranks(ranks), words::location(definitions, worst.who),
                       percent(worst.time / state.time));
}

std::string name_code(const Row& row) {
    if (!row.to) return words::call(row.at);
    if (row.is_body()) return "the " + words::row(row);
    return fmt::format("the computation between {} and {}", words::call(row.at), words::call(*row.to));
}

// Those that bear the brunt: the rank that was late also waits a little, now and then.
std::vector<uint32_t> main_waiters(const WaitState& state) {
    double longest = 0;
    for (const Share& rank : state.ranks) longest = std::max(longest, rank.time);
    std::vector<uint32_t> ranks;
    for (const Share& rank : state.ranks) {
        if (rank.time >= longest / 10) ranks.push_back(rank.who);
    }
    return ranks;
}

Finding explain_wait(const Report& report, const WaitState& state) {
    constexpr const char* titles[wait_kinds] = {"Late sender in",
                                                "Late receiver in",
                                                "Load imbalance before",
                                                "Load imbalance before",
                                                "Thread imbalance before",
                                                "Lock contention in",
                                                ""};
    const std::vector<uint32_t> waiters = main_waiters(state);
    const bool of_threads = state.kind == WaitKind::omp_barrier || state.kind == WaitKind::omp_lock;
    Finding finding;
    finding.kind = wait_names[index_of(state.kind)];
    finding.title =
        fmt::format("{} {}", titles[index_of(state.kind)], words::call(report.rows[state.row].at));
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
        name_code(report.rows[finding.cause_row]));
    return finding;
}

// Without waits to go by, the spread of a stretch over the threads shows an imbalance.
Finding explain_spread(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    const double runtime = report.efficiency.runtime();
    // One stretch's imbalance may be made up for in the next.
    const double cost =
        std::min(row.time.max - row.time.mean(), runtime * (1 - report.efficiency.overall.parallel));
    return {"imbalance",
            row.to->name.starts_with("MPI_") ? "Load imbalance before " + words::call(*row.to)
                                             : "Load imbalance after " + words::call(row.at),
            fmt::format("In {}, {} spends {}, and the mean is {}.", name_code(row),
                        words::location(report.definitions, row.time.max_location), duration(row.time.max),
                        duration(row.time.mean())),
            cost,
            index,
            index,
            row.time.max_location};
}

void name_functions(const Report& report, Finding& finding) {
    const bool is_serial = finding.kind == "idle_threads";
    finding.functions = functions_behind(report, finding.cause_row, is_serial ? none : finding.culprit);
    for (const Share& share : finding.functions) {
        const HotFunction& function = report.functions[share.who];
        const Place& line = function.hottest_line();
        finding.text += fmt::format(
            "{} {} ({}{}{})", &share == finding.functions.data() ? " Samples put it in" : " and",
            words::without_parameters(function.name), line.line != 0 ? words::place(line) + ", " : "",
            duration(share.time), is_serial ? "" : " more");
    }
    if (!finding.functions.empty()) finding.text += ".";
}

Finding explain_serial(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    return {
        "idle_threads",
        "Serial code after " + words::call(row.at),
        fmt::format("Only master threads work in {}, for up to {}. The other threads idle for {} in total.",
                    name_code(row), duration(row.time.max), duration(row.idling)),
        row.idling / report.efficiency.threads,
        index,
        index,
        row.time.max_location};
}

// Time in a call that is not waiting for a partner to arrive.
Finding explain_call(const Report& report, uint32_t index) {
    const Row& row = report.rows[index];
    const double time = row.exclusive - (report.from_totals ? 0 : row.waiting);
    const bool in_mpi = row.activity == Activity::mpi;
    const double threads = report.efficiency.threads;
    const double ranks = report.efficiency.ranks;
    const bool may_wait = !report.from_totals && row.maybe_waiting >= time / 10;
    std::string text = fmt::format("It takes {} in total{}", duration(time),
                                   report.from_totals            ? ", waiting included"
                                   : may_wait && row.waiting > 0 ? ", besides its known waits"
                                   : row.waiting >= time / 100   ? ", besides waiting"
                                                                 : "");
    if (row.calls > 0) {
        const auto calls = static_cast<double>(row.calls);
        text += fmt::format(": {} of {}", words::counted(row.calls, "call"), duration(time / calls));
        if (row.bytes > 0) text += fmt::format(" and {}", words::bytes(row.bytes / row.calls));
        if (row.calls > 1) text += " on average";
    }
    if (may_wait) {
        text +=
            fmt::format(". For {} of that, the partner is unknown, so waiting cannot be told from transfer",
                        duration(row.maybe_waiting));
    }
    return {
        in_mpi ? "mpi_time" : "openmp_time",
        (in_mpi && !report.from_totals && !may_wait ? "Communication in " : "Time in ") + words::call(row.at),
        text + ".",
        time / (in_mpi && row.time.threads <= ranks ? ranks : threads),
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
    finding.kind = "cut_short";
    finding.title = "The run ended at " + words::call(report.rows[index].at);
    finding.text = fmt::format("It is the last call of {}. The longest time that a thread spent in it is {}.",
                               words::ranks(ranks), duration(report.rows[index].time.max));
    return finding;
}

}  // namespace

std::vector<Finding> make_findings(Report& report) {
    if (report.efficiency.threads == 0) return {};
    const double least = least_share * report.efficiency.runtime();
    std::vector<Finding> findings;
    for (const WaitState& state : report.wait_states) {
        // Threads idle because of serial code or of MPI, and each of those has a finding of its own.
        if (!report.from_totals && state.kind != WaitKind::idle && state.cost > least)
            findings.push_back(explain_wait(report, state));
    }
    for (uint32_t index = 0; index < report.rows.size(); ++index) {
        const Row& row = report.rows[index];
        if (row.idling / report.efficiency.threads > least) findings.push_back(explain_serial(report, index));
        if (report.from_totals && row.to && !row.outside_mpi) {
            if (const Finding spread = explain_spread(report, index); spread.cost > least)
                findings.push_back(spread);
        }
        const bool overhead = row.activity == Activity::mpi || row.activity == Activity::openmp;
        if (!overhead || row.is_start_or_end() || row.exclusive <= row.waiting) continue;
        const Finding call = explain_call(report, index);
        if (call.cost > least) findings.push_back(explain_hang(report, index, call).value_or(call));
    }
    if (const auto placement = judge_placement(report); placement && placement->cost > least)
        findings.push_back(*placement);

    // Shared cores distort all other figures, and an imbalance is the reason for the time in a call.
    const auto rank = [&](const Finding& finding) {
        const bool distorts =
            finding.kind == "shared_core" && finding.cost > distorting_share * report.efficiency.runtime();
        return distorts ? HUGE_VAL : finding.kind == "imbalance" ? 1.5 * finding.cost : finding.cost;
    };
    keep_largest(findings, rank, most_findings);
    for (Finding& finding : findings) name_functions(report, finding);
    return findings;
}

}  // namespace rankscope::report
