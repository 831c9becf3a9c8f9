#pragma once

#include "tools/report/model/report.hpp"
#include "tools/report/scan/plan.hpp"

namespace rankscope::report {

// When a location came by one call site: at every `stride`th of its `count` passes, starting with the first.
struct Marks {
    uint32_t row = none;  // the report's
    uint64_t count = 0;
    uint64_t stride = 1;
    std::vector<Ticks> times{};
};

// Both give the call sites that the location passes often enough to be in its main loop.
std::vector<Marks> marks_in_trace(const Tables& tables, const RowMaps& maps, const Report& report,
                                  TimeSpan focus, uint32_t location);
std::vector<Marks> marks_in_totals(const Tables& tables, const RowMaps& maps, const Report& report,
                                   uint32_t location);

}  // namespace rankscope::report
