#pragma once

#include <optional>
#include <ostream>

#include "tools/report/compare/run_figures.hpp"

namespace rankscope::report {

struct Comparison {
    std::optional<double> threshold;  // in percent
    bool weak_scaling = false;
    bool as_json = false;
    size_t top = 0;
};

// Takes two runs or more. Returns why one of them fails the threshold against the first, or nothing.
std::string write_comparison(const std::vector<RunFigures>& runs, const Comparison& options,
                             std::ostream& out);

}  // namespace rankscope::report
