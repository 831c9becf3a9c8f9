#pragma once

#include "tools/report/compare/run_figures.hpp"

namespace rankscope::report {

// Code whose time, summed over threads, grows more than the problem does.
struct ScalingLoss {
    std::string kind;  // "function", "phase", "call" or "computation"
    std::string name;
    double loss;                // in the wall time of the largest run
    std::vector<double> times;  // in each run, the mean over its threads
};

// Measures runs against the one with the fewest threads.
class Scaling {
public:
    Scaling(const std::vector<RunFigures>& runs, bool is_weak);

    bool has_different_sizes() const { return smallest.threads != largest.threads; }
    // POP's global efficiency and computation scaling, and the factors of the latter.
    std::vector<Figure> factors(const RunFigures& run) const;
    // The greatest first.
    std::vector<ScalingLoss> losses() const;

    const RunFigures& smallest;
    const RunFigures& largest;

private:
    // The size of the run's problem, where the smallest run's is 1.
    double problem(const RunFigures& run) const { return is_weak_ ? run.threads / smallest.threads : 1; }

    const std::vector<RunFigures>& runs_;
    bool is_weak_;
};

}  // namespace rankscope::report
