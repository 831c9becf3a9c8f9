#pragma once

#include "tools/counters/evaluator.hpp"
#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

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
    double of_run(const std::vector<double>& counts) const;
    double of_part(const std::vector<double>& counts) const;
};

std::vector<DerivedMetric> derive_metrics(const Definitions& definitions);

}  // namespace rankscope::report
