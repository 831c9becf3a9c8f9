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

Scenario without_own_time(const Report& report, std::initializer_list<Activity> activities) {
    Scenario scenario;
    for (uint32_t row = 0; row < report.rows.size(); ++row) {
        if (std::ranges::count(activities, report.rows[row].activity) != 0)
            scenario.changes[row] = Scenario::instant;
    }
    return scenario;
}

// The first scenarios of every replay.
enum : size_t { unchanged, ideal_network, ideal_network_and_files, first_remedy };

void split_communication(const std::vector<double>& lengths, Efficiency& efficiency) {
    const auto share = [&](size_t scenario) {
        return std::min(std::max(lengths[scenario] / lengths[unchanged], efficiency.overall.communication),
                        1.0);
    };
    efficiency.transfer = share(ideal_network);
    efficiency.io = share(ideal_network_and_files) / share(ideal_network);
    efficiency.serialisation = efficiency.overall.communication / share(ideal_network_and_files);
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

std::vector<Finding> predict_gains(const Plan& plan, const Evidence& evidence, TimeSpan focus,
                                   std::vector<Explanations> losses, Efficiency& efficiency) {
    keep_largest(losses, [](const Explanations& explanations) { return explanations.back().finding.cost; });
    std::vector<Scenario> scenarios{{},
                                    without_own_time(evidence.report, {Activity::mpi}),
                                    without_own_time(evidence.report, {Activity::mpi, Activity::io})};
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
        const std::vector<double> lengths = replay(plan, evidence.tables, evidence.maps, focus, scenarios);
        efficiency.replayed = lengths[unchanged];
        if (std::abs(efficiency.replayed - efficiency.runtime()) <= efficiency.runtime() / 100) {
            split_communication(lengths, efficiency);
            for (size_t index = 0; index < replayed.size(); ++index) {
                const double gain = lengths[unchanged] - lengths[first_remedy + index];
                replayed[index]->finding.saves = std::max(0.0, std::min(gain, replayed[index]->remedy->most));
            }
        }
    }
    std::vector<Finding> findings(losses.size());
    std::ranges::transform(losses, findings.begin(), choose);
    return findings;
}

}  // namespace rankscope::report
