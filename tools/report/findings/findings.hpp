#pragma once

#include "tools/report/analysis/sections.hpp"
#include "tools/report/scan/tables.hpp"

namespace rankscope::report {

// Puts the largest losses of an otherwise complete report into words, the costliest first.
std::vector<Finding> make_findings(const Tables& tables, const RowMaps& maps, Report& report);

// Totals have no waits to go by, but the spread of a section's time over ranks or a team shows an imbalance.
// Gives those that cost more than `least`.
std::vector<Finding> find_imbalances(const Tables& tables, const RowMaps& maps, const Sections& sections,
                                     const Report& report, double least);

// The time lost by waiting for a CPU: to the job's own threads where they outnumber their CPUs, and to other
// work. What is no finding may become a note.
std::vector<Finding> judge_placement(Report& report);

// If the archive tells of a deadlock, that becomes the first of the findings.
void put_deadlock_first(Report& report);

// What waiting for a CPU has cost the run, whoever had the CPU meanwhile.
struct CpuDelay {
    explicit CpuDelay(const Report& report);

    double cost = 0;  // in wall time
    // Each location's part in it. They add up to 1.
    std::vector<double> parts;
};

}  // namespace rankscope::report
