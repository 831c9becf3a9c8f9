// Why the threads of a team wait or idle.

#include <fmt/format.h>

#include "tools/report/findings/findings.hpp"
#include "tools/report/findings/wait_group.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using words::duration;

// What a rank gains if its threads no longer lose so many seconds together.
std::vector<double> shared_by_team(const Evidence& evidence, std::vector<double> seconds) {
    for (size_t rank = 0; rank < seconds.size(); ++rank) seconds[rank] /= evidence.team_sizes[rank];
    return seconds;
}

Explanation explain_imbalance(const Evidence& evidence, const WaitGroup& group) {
    const Report& report = evidence.report;
    Finding finding = group.finding();
    // Each team has a slowest thread of its own.
    const std::vector<Location>& locations = report.definitions.locations;
    const uint32_t rank = locations[finding.culprit].rank;
    std::vector<Share> others = group.waiters;
    std::erase_if(others, [&](const Share& other) { return locations[other.who].rank != rank; });
    const auto own = std::ranges::find(others, finding.culprit, &Share::who);
    const double own_wait = own != others.end() ? own->time : 0;
    const double extra =
        (group.by_rank[rank] - own_wait) / std::max(evidence.team_sizes[rank] - 1, 1.0) - own_wait;
    const bool is_steady = extra > 2 * own_wait;
    if (finding.cause_row != none) {
        is_steady ? name_extra_functions(report, evidence.sections.of_threads, others, finding)
                  : name_moving_functions(evidence, finding);
    }
    const std::string cause =
        is_steady
            ? extra_work(report, finding, words::location(report.definitions, finding.culprit), false, extra)
            : fmt::format(
                  "Extra work{} moves from thread to thread",
                  finding.functions.empty() ? "" : " in " + words::blamed(report, finding.functions[0].who));
    finding.symptom = is_steady ? Symptom::uneven_work : Symptom::moving_imbalance;
    finding.title = fmt::format("{}: imbalance before {}", cause, words::call(report.rows[finding.row].at));
    finding.text = group.who_waits() +
                   (finding.functions.empty() ? group.where_caused() : further_functions(report, finding));
    finding.advice = group.longest.kind == WaitKind::omp_taskwait
                         ? "Split the longest tasks, or use task dependences instead of waiting for all."
                         : schedule_advice;
    return {finding, evidence.shorten(finding.row, shared_by_team(evidence, group.by_rank))};
}

Explanation explain_queue(const Evidence& evidence, const WaitGroup& group, const WaitState& queue) {
    const Report& report = evidence.report;
    const Row& row = report.rows[queue.row];
    const bool is_ordered = queue.kind == WaitKind::omp_ordered;
    Finding finding = group.finding();
    finding.kind = traits(queue.kind).finding;
    finding.symptom = Symptom::contended_lock;
    finding.row = queue.row;
    finding.culprit = queue.culprits[0].who;
    finding.worst = queue.longest;
    finding.title = fmt::format("Threads queue for {} {}", is_ordered ? "their turn in" : "the lock of",
                                words::call(row.at));
    finding.text = group.who_waits();
    if (!group.code.empty())
        finding.text += fmt::format(" Meanwhile one is in {}.", words::code(report.rows[finding.cause_row]));
    finding.advice =
        is_ordered
            ? "Move work out of the ordered block, or keep the results and use them in order after the loop."
            : "Move work out of the locked code, or use a reduction, atomics or a copy for each thread.";
    // Handing a lock over takes time too, which goes with the contention.
    std::vector<double> lost = evidence.time_by_rank([&](uint32_t own) { return own == queue.row; }, false);
    for (const Share& rank : queue.ranks) lost[rank.who] -= rank.time;
    for (size_t rank = 0; rank < lost.size(); ++rank) lost[rank] += group.by_rank[rank];
    return {finding, evidence.shorten(finding.row, shared_by_team(evidence, lost))};
}

Explanation explain_serial(const Evidence& evidence, uint32_t index) {
    const Report& report = evidence.report;
    const Row& row = report.rows[index];
    Finding finding{FindingKind::idle_threads, "", "", row.idling / report.efficiency.threads, index, index,
                    row.time.max_location};
    name_serial_functions(report, finding);
    finding.symptom = Symptom::serial_code;
    finding.title = finding.functions.empty() ? "Serial code after " + words::call(row.at)
                                              : fmt::format("Serial code: only the master thread runs {}",
                                                            words::blamed(report, finding.functions[0].who));
    finding.text =
        fmt::format("It takes {} in {}, and the other threads idle for {} in all.",
                    duration(row.in_focus / row.time.threads), words::code(row), duration(row.idling));
    finding.advice = "Put that code in a parallel region, or run more ranks with fewer threads each.";
    std::vector<double> gains = evidence.time_by_rank([&](uint32_t own) { return own == index; }, true);
    for (size_t rank = 0; rank < gains.size(); ++rank) gains[rank] *= 1 - 1 / evidence.team_sizes[rank];
    return {finding, evidence.shorten(index, gains)};
}

}  // namespace

void explain_thread_waits(const Evidence& evidence, const std::vector<uint32_t>& states,
                          std::vector<Explanations>& losses) {
    const Report& report = evidence.report;
    std::map<std::pair<uint32_t, uint32_t>, std::vector<uint32_t>> groups;
    for (const uint32_t index : states) {
        const WaitState& state = report.wait_states[index];
        const uint32_t section = state.code.empty() ? none : evidence.sections.of_threads[state.code[0].who];
        groups[{section, section == none ? state.row : none}].push_back(index);
    }
    for (const auto& [key, members] : groups) {
        const WaitGroup group(report, members);
        if (group.cost <= evidence.least) continue;
        // Threads that leave a queue one by one then wait for the last at the barrier.
        const auto queue = std::ranges::find_if(members, [&](uint32_t index) {
            const WaitState& state = report.wait_states[index];
            return (state.kind == WaitKind::omp_lock || state.kind == WaitKind::omp_ordered) &&
                   state.time >= group.time / 4;
        });
        losses.push_back({queue != members.end() ? explain_queue(evidence, group, report.wait_states[*queue])
                                                 : explain_imbalance(evidence, group)});
    }
}

void explain_serial_code(const Evidence& evidence, std::vector<Explanations>& losses) {
    const Report& report = evidence.report;
    for (uint32_t index = 0; index < report.rows.size(); ++index) {
        if (report.rows[index].idling / report.efficiency.threads > evidence.least)
            losses.push_back({explain_serial(evidence, index)});
    }
}

}  // namespace rankscope::report
