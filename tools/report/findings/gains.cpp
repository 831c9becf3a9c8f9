#include "tools/report/findings/findings.hpp"

#include "tools/report/model/ranking.hpp"
#include "tools/report/replay/replay.hpp"

namespace rankscope::report {
namespace {

// Smaller losses get an estimate, so that the replay takes two passes at most.
constexpr size_t most_scenarios = 2 * scenarios_per_pass;
// A narrow remedy is preferred if it gains this share of what the best one does.
constexpr double nearly_as_much = 0.8;

// A replay needs to know what each call waited for, and follows master threads only.
bool can_be_replayed(const Report& report) {
    if (report.from_totals || !report.only_phase.empty() || std::isnan(report.efficiency.overall.parallel))
        return false;
    double unknown = 0;
    for (const Row& row : report.rows) unknown += row.maybe_waiting;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        if (report.definitions.locations[location].thread != 0)
            unknown += report.threads[location].time_in(Activity::mpi);
    }
    return unknown <= 0.05 * report.efficiency.runtime() * report.efficiency.ranks;
}

// Uneven work on the critical path does hold the run up, if there are no other ranks that could. A replay
// that gains nothing then has found no way to spread that work, and the estimate stands.
bool contradicts_critical_path(const Report& report, const Explanation& estimated, double gain) {
    const Finding& finding = estimated.finding;
    return finding.symptom == Symptom::uneven_work && finding.cause_row != none &&
           gain < finding.saves / 10 && report.rows[finding.cause_row].critical >= finding.saves &&
           std::ranges::count(estimated.remedy->scenario.sharers, false) == 0;
}

Finding choose(const Explanations& explanations) {
    double best = 0;
    for (const Explanation& explanation : explanations) best = std::fmax(best, explanation.finding.saves);
    const auto chosen =
        std::find_if(explanations.begin(), explanations.end() - 1, [&](const Explanation& explanation) {
            return best > 0 && explanation.finding.saves >= nearly_as_much * best;
        });
    return chosen->finding;
}

}  // namespace

std::vector<Finding> predict_gains(const Plan& plan, const Evidence& evidence, TimeSpan phase,
                                   std::vector<Explanations> losses, Efficiency& efficiency) {
    keep_largest(losses, [](const Explanations& explanations) { return explanations.back().finding.cost; });
    Scenario ideal_network;
    for (uint32_t row = 0; row < evidence.report.rows.size(); ++row) {
        if (evidence.report.rows[row].activity == Activity::mpi)
            ideal_network.changes[row] = Scenario::instant;
    }
    std::vector<Scenario> scenarios{{}, ideal_network};
    std::vector<Explanation*> replayed;
    for (Explanations& explanations : losses) {
        const bool fits = scenarios.size() + explanations.size() <= most_scenarios;
        for (Explanation& explanation : explanations) {
            if (!explanation.remedy) continue;
            explanation.finding.saves = explanation.remedy->estimate;
            if (!fits) continue;
            scenarios.push_back(explanation.remedy->scenario);
            replayed.push_back(&explanation);
        }
    }
    if (can_be_replayed(evidence.report)) {
        const std::vector<double> lengths = replay(plan, evidence.tables, evidence.maps, phase, scenarios);
        efficiency.replayed = lengths[0];
        if (std::abs(lengths[0] - efficiency.runtime()) <= efficiency.runtime() / 100) {
            efficiency.transfer =
                std::min(std::max(lengths[1] / lengths[0], efficiency.overall.communication), 1.0);
            efficiency.serialisation = efficiency.overall.communication / efficiency.transfer;
            for (size_t index = 0; index < replayed.size(); ++index) {
                const double gain =
                    std::max(0.0, std::min(lengths[0] - lengths[2 + index], replayed[index]->remedy->most));
                if (!contradicts_critical_path(evidence.report, *replayed[index], gain))
                    replayed[index]->finding.saves = gain;
            }
        }
    }
    std::vector<Finding> findings(losses.size());
    std::ranges::transform(losses, findings.begin(), choose);
    return findings;
}

}  // namespace rankscope::report
