#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_findings = 10;
constexpr double least_gain = 0.01;
constexpr double distorting_share = 0.1;

Finding explain_tracer(const Report& report) {
    Spread own;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Thread& thread = report.threads[location];
        if (thread.in_model) own.add(thread.time_in(Activity::tracer) - thread.unmeasured, location);
    }
    Finding finding{
        FindingKind::tracer_time, "The tracer's own work",
        fmt::format("It took {} on {}, for such work as learning new call paths and writing out records. It "
                    "counts neither as MPI nor as computation, but others may have waited for it.",
                    words::duration(own.max), words::location(report.definitions, own.max_location)),
        own.mean()};
    finding.advice = "Measure a longer run, or leave out the most frequent calls with mpi.exclude.";
    return finding;
}

std::vector<Explanations> explain_losses(const Evidence& evidence, const StepTimes& steps) {
    const Report& report = evidence.report;
    std::vector<Explanations> losses;
    std::vector<uint32_t> states;
    for (uint32_t index = 0; index < report.wait_states.size() && !report.from_totals; ++index) {
        // Threads idle because of serial code or of MPI, and each of those has a finding of its own.
        if (report.wait_states[index].kind != WaitKind::idle_threads) states.push_back(index);
    }
    explain_io(evidence, states, losses);
    explain_call_times(evidence, states, losses);
    const auto of_threads = std::stable_partition(states.begin(), states.end(), [&](uint32_t index) {
        return !traits(report.wait_states[index].kind).of_threads;
    });
    explain_rank_waits(evidence, {states.begin(), of_threads}, losses);
    explain_thread_waits(evidence, {of_threads, states.end()}, losses);
    explain_serial_code(evidence, losses);
    explain_slow_steps(evidence, steps, losses);
    for (Finding& blocking : find_blocking(report)) {
        blocking.saves = blocking.cost;
        if (blocking.cost > evidence.least) losses.push_back({{blocking}});
    }
    if (report.from_totals) explain_imbalances(evidence, losses);
    return losses;
}

double weight_of(const Finding& finding) {
    // An imbalance in totals is the reason for the time in a call.
    if (finding.kind == FindingKind::imbalance) return 1.5 * finding.cost;
    return !std::isnan(finding.saves) ? finding.saves : !std::isnan(finding.cost) ? finding.cost : 0;
}

// Waiting for a CPU strikes threads and steps at random, which looks like these.
bool may_be_noise(const Finding& finding, double lost_to_waiting) {
    return (finding.symptom == Symptom::slow_steps && finding.cost <= 2 * lost_to_waiting) ||
           (finding.symptom == Symptom::moving_imbalance && finding.functions.empty() &&
            finding.cost <= lost_to_waiting);
}

// Any other loss that is no larger could come of it too, but so could a real one hide behind it.
void discount_noise(std::vector<Finding>& findings, double lost_to_waiting) {
    std::erase_if(findings, [&](const Finding& finding) { return may_be_noise(finding, lost_to_waiting); });
    for (Finding& finding : findings) {
        if (finding.cost <= lost_to_waiting) finding.text += " Waiting for a CPU may explain all of it.";
    }
}

// Whether the remedy for `first` does away with `second` too.
bool covers(const Evidence& evidence, const Finding& first, const Finding& second) {
    if (second.wait_states.empty() || second.cause_row == none) return false;
    if (first.symptom == Symptom::growing_steps || first.symptom == Symptom::slow_steps) {
        return first.cause_row == second.cause_row && first.culprit == second.culprit &&
               std::ranges::equal(first.functions, second.functions, {}, &Share::who, &Share::who) &&
               !first.functions.empty();
    }
    if (first.symptom != Symptom::needless_barrier && first.symptom != Symptom::blocking_send) return false;
    // A rank that is held up there is late for what follows, so the gain exceeds the waits in the call
    // itself.
    const uint32_t section = evidence.section_of(second.cause_row);
    const bool follows = std::ranges::any_of(evidence.report.rows, [&](const Row& row) {
        return row.from_row == first.row && evidence.section_of(row.to_row) == section;
    });
    return follows && second.cost <= 1.5 * (first.saves - first.cost);
}

void merge_covered(const Evidence& evidence, std::vector<Finding>& findings) {
    for (size_t index = 0; index < findings.size(); ++index) {
        for (size_t other = findings.size() - 1; other > index; --other) {
            Finding& first = findings[index];
            const Finding& second = findings[other];
            if (!covers(evidence, first, second)) continue;
            if (first.kind != FindingKind::slowdown) first.cost += second.cost;
            first.wait_states.insert(first.wait_states.end(), second.wait_states.begin(),
                                     second.wait_states.end());
            findings.erase(findings.begin() + static_cast<ptrdiff_t>(other));
        }
    }
}

// A sleep may be unavoidable, as for a device. If it also keeps others waiting, that is the surer gain.
void put_waits_before_their_sleep(const Evidence& evidence, std::vector<Finding>& findings) {
    for (auto sleep = findings.begin(); sleep != findings.end(); ++sleep) {
        if (sleep->kind != FindingKind::blocked) continue;
        const auto waits = std::find_if(sleep + 1, findings.end(), [&](const Finding& other) {
            const bool has_same_cause =
                (other.cause_row != none &&
                 evidence.section_of(other.cause_row) == evidence.section_of(sleep->row)) ||
                std::ranges::count(other.functions, sleep->functions[0].who, &Share::who) > 0;
            return other.kind != FindingKind::blocked && other.kind != FindingKind::slowdown &&
                   has_same_cause && other.cost >= sleep->cost / 5;
        });
        if (waits != findings.end()) std::rotate(sleep, waits, waits + 1);
    }
}

// The longest time that the thread with most of it stayed in the finding's code, as far as snapshots tell.
void find_worst_instance(const Evidence& evidence, Finding& finding) {
    if (finding.worst || finding.row == none || evidence.report.from_totals) return;
    finding.worst =
        evidence.states.longest_stay(evidence.report.rows[finding.row].time.max_location, finding.row);
}

}  // namespace

std::vector<Finding> make_findings(const Plan& plan, const Tables& tables, const RowMaps& maps,
                                   const States& states, TimeSpan focus, Report& report) {
    if (report.efficiency.threads == 0) return {};
    // A named phase is only a part of each step.
    const StepTimes steps =
        !report.only_phase.empty() ? StepTimes{} : find_time_steps(plan, tables, maps, focus, report);
    const Evidence evidence(tables, maps, states, report);
    std::vector<Finding> findings =
        predict_gains(plan, evidence, focus, explain_losses(evidence, steps), report.efficiency);
    // Waits that are off the critical path hold nothing up.
    std::erase_if(findings, [&](const Finding& finding) {
        return finding.saves < least_gain * report.efficiency.recorded;
    });

    const double distorting = distorting_share * report.efficiency.recorded;
    const std::vector<Finding> placements = judge_placement(report);
    double lost_to_waiting = 0;
    for (const Finding& placement : placements) {
        if (placement.cost > distorting) lost_to_waiting += placement.cost;
    }
    discount_noise(findings, lost_to_waiting);
    std::ranges::copy_if(placements, std::back_inserter(findings),
                         [&](const Finding& placement) { return placement.cost > evidence.least; });
    if (const Finding tracer = explain_tracer(report); tracer.cost > distorting) findings.push_back(tracer);
    if (const std::optional<Finding> migration = find_migration(report)) findings.push_back(*migration);

    // Waiting for a CPU distorts all other figures.
    const auto rank = [&](const Finding& finding) {
        return std::pair(finding.cost > distorting && traits(finding.kind).distorts, weight_of(finding));
    };
    keep_largest(findings, rank);
    merge_covered(evidence, findings);
    keep_largest(findings, rank, most_findings);
    put_waits_before_their_sleep(evidence, findings);
    for (Finding& finding : findings) find_worst_instance(evidence, finding);
    return findings;
}

}  // namespace rankscope::report
