#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// A faster loop is more likely within a step, or a benchmark's.
inline constexpr double shortest_time_step = 50e-6;

// The passes through the main loop as one rank saw them, more finely than the report keeps them.
struct StepTimes {
    uint32_t location = none;
    std::vector<TimeSteps::Span> spans;
};

inline double time_per_step(const TimeSteps::Span& span) {
    return (span.to - span.from) / static_cast<double>(span.count);
}

// The median time of a step. `spans` is not empty.
double typical_step(std::span<const TimeSteps::Span> spans);

// Finds a call that the program makes once in each time step, and fills in the report's `steps`. Without such
// a call, it gives no spans.
StepTimes find_time_steps(const Plan& plan, const Tables& tables, const RowMaps& maps, TimeSpan focus,
                          Report& report);

}  // namespace rankscope::report
