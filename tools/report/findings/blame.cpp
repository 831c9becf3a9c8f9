#include "tools/report/findings/findings.hpp"

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_functions = 3;
constexpr double fair_share = 0.2;
constexpr double least_standard_deviations = 3;

// Samples count CPU time, which is less than wall time where a thread has to wait for its CPU.
double cpu_share(const Report& report, uint32_t location) {
    const Placement& placement = report.definitions.locations[location].placement;
    const double share = placement.on_cpu / (placement.on_cpu + placement.waiting_for_cpu);
    return std::isfinite(share) ? share : 1;
}

}  // namespace

void name_functions(const Report& report, const std::map<uint32_t, Estimate>& estimates, double to_explain,
                    Finding& finding) {
    const double least =
        fair_share * to_explain * (finding.culprit != none ? cpu_share(report, finding.culprit) : 1);
    for (const auto& [function, estimate] : estimates) {
        const double time = std::min(estimate.time, estimate.in_cause);
        if (time >= least && estimate.time >= least_standard_deviations * std::sqrt(estimate.variance))
            finding.functions.push_back({function, estimate.time});
    }
    keep_largest(finding.functions, &Share::time, most_functions);
    double sum = 0;
    for (const Share& share : finding.functions) sum += share.time;
    for (Share& share : finding.functions) share.time *= std::min(1.0, to_explain / sum);
}

void name_extra_functions(const Report& report, const std::vector<uint32_t>& sections,
                          std::vector<Share> waiters, Finding& finding) {
    // Without samples of its own, a thread would seem to do none of the common work.
    std::erase_if(waiters, [&](const Share& waiter) {
        return waiter.who == finding.culprit || waiter.time <= 0 || !report.threads[waiter.who].is_sampled;
    });
    if (waiters.empty() || sections[finding.cause_row] == none) return;
    double all_waits = 0;
    for (const Share& waiter : waiters) all_waits += waiter.time;
    std::map<uint32_t, double> weights{{finding.culprit, 1}};
    double typical_wait = 0;
    for (const Share& waiter : waiters) {
        weights[waiter.who] = -waiter.time / all_waits;
        typical_wait += waiter.time * waiter.time / all_waits;
    }

    std::map<uint32_t, Estimate> estimates;
    for (const auto& [row, times] : report.sampling.by_row) {
        if (sections[row] != sections[finding.cause_row]) continue;
        for (const Sampling::Time& sampled : times) {
            const auto weight = weights.find(sampled.location);
            if (weight == weights.end()) continue;
            Estimate& estimate = estimates[sampled.function];
            estimate.add(sampled, weight->second);
            if (sampled.location == finding.culprit && row == finding.cause_row)
                estimate.in_cause += sampled.time;
        }
    }
    name_functions(report, estimates, typical_wait, finding);
}

void name_serial_functions(const Report& report, Finding& finding) {
    const auto found = report.sampling.by_row.find(finding.cause_row);
    if (found == report.sampling.by_row.end()) return;
    const Row& row = report.rows[finding.cause_row];
    std::map<uint32_t, Estimate> estimates;
    for (const Sampling::Time& sampled : found->second) {
        estimates[sampled.function].add(sampled, 1.0 / row.time.threads);
        estimates[sampled.function].in_cause += sampled.time;
    }
    name_functions(report, estimates, row.in_focus / row.time.threads, finding);
}

}  // namespace rankscope::report
