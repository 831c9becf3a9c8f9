#pragma once

#include <optional>
#include <ostream>

#include "tools/report/model/report.hpp"

namespace rankscope::report {

struct Comparison {
    std::optional<double> threshold;  // in percent
    bool weak_scaling = false;
    bool as_json = false;
    size_t top = 0;
};

// Takes two JSON reports and their names. Returns why the second fails the threshold, or nothing.
std::string write_comparison(const std::array<std::string, 2>& names,
                             const std::array<std::string, 2>& reports, const Comparison& options,
                             std::ostream& out);

}  // namespace rankscope::report
