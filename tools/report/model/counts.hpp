#pragma once

#include <span>

#include "tools/counters/evaluator.hpp"
#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// NaN for a counter that was not read, or a formula without a value.
using Counts = std::vector<double>;

inline void add_counts(Counts& sum, std::span<const double> more) {
    if (sum.size() < more.size()) sum.resize(more.size(), NAN);
    for (size_t column = 0; column < more.size(); ++column) {
        if (!std::isnan(more[column]))
            sum[column] = (std::isnan(sum[column]) ? 0 : sum[column]) + more[column];
    }
}

inline double value_of(const Counts& counts, uint32_t column) {
    return column < counts.size() ? counts[column] : NAN;
}

// One of the config's formulas, bound to an archive's counters.
struct DerivedMetric {
    std::string name;
    std::string formula;
    std::string status = "counted";  // that of its least certain event
    std::string reason;
    bool node_wide = false;                      // it has a value for the whole run only
    std::vector<std::vector<uint32_t>> columns;  // for each of its events, one for each socket
    tools::Evaluate evaluate;

    // NaN if it has no value.
    double of_run(const Counts& counts) const {
        if (!evaluate) return NAN;
        std::vector<double> values;
        for (const std::vector<uint32_t>& sockets : columns) {
            double& sum = values.emplace_back(0);
            for (uint32_t column : sockets) sum += value_of(counts, column);
            if (std::isnan(sum)) return NAN;
        }
        const double value = evaluate(values);
        return std::isfinite(value) ? value : NAN;
    }

    // A node's count during one thread's region has nothing to do with that thread's own counts.
    double of_code(const Counts& counts) const { return node_wide ? NAN : of_run(counts); }
};

}  // namespace rankscope::report
