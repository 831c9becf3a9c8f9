#include "tools/report/compare/scaling.hpp"

#include <cmath>

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

constexpr double least_share = 0.02;
// Where times come from samples.
constexpr double least_standard_deviations = 2;

double time_of(const RunFigures::Times& times, const std::string& name) {
    const auto found = times.find(name);
    return found != times.end() ? found->second : 0;
}

}  // namespace

Scaling::Scaling(const std::vector<RunFigures>& runs, bool is_weak)
    : smallest(*std::ranges::min_element(runs, {}, &RunFigures::threads)),
      largest(*std::ranges::max_element(runs, {}, &RunFigures::threads)),
      runs_(runs),
      is_weak_(is_weak) {}

std::vector<Figure> Scaling::factors(const RunFigures& run) const {
    const auto useful = [](const RunFigures& any) { return any.value("computation_s"); };
    const double computation = problem(run) * useful(smallest) / useful(run);
    const double instructions = problem(run) * smallest.instructions / run.instructions;
    const double cycles = problem(run) * smallest.cycles / run.cycles;
    return {{"global_efficiency", "global efficiency", Unit::fraction, run.value("parallel") * computation},
            {"computation_scaling", "computation scaling", Unit::fraction, computation},
            {"instruction_scaling", "  instruction scaling", Unit::fraction, instructions},
            {"ipc_scaling", "  IPC scaling", Unit::fraction, cycles / instructions},
            {"frequency_scaling", "  frequency scaling", Unit::fraction, computation / cycles}};
}

std::vector<ScalingLoss> Scaling::losses() const {
    std::vector<ScalingLoss> losses;
    const auto search = [&](const char* kind, RunFigures::Times RunFigures::*times) {
        for (const auto& [name, time] : largest.*times) {
            const double expected = problem(largest) * time_of(smallest.*times, name);
            const double variance =
                time * largest.sample_period + problem(largest) * expected * smallest.sample_period;
            const bool is_noise = times == &RunFigures::functions &&
                                  time - expected < least_standard_deviations * std::sqrt(variance);
            const double loss = (time - expected) / largest.threads;
            if (!(loss >= least_share * largest.time) || is_noise) continue;
            losses.push_back({kind, name, loss, {}});
            for (const RunFigures& run : runs_)
                losses.back().times.push_back(time_of(run.*times, name) / run.threads);
        }
    };
    if (!has_different_sizes()) return losses;
    if (!smallest.functions.empty()) search("function", &RunFigures::functions);
    // Stretches would tell of the same time again, and less exactly.
    if (losses.empty()) search("computation", &RunFigures::stretches);
    search("phase", &RunFigures::phases);
    search("call", &RunFigures::calls);
    keep_largest(losses, &ScalingLoss::loss);
    return losses;
}

}  // namespace rankscope::report
