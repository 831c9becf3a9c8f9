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

// The functions in which all ranks sleep, outside MPI and file calls.
std::vector<Finding> find_blocking(const Report& report);

// If the archive tells of a deadlock, that becomes the first of the findings.
void put_deadlock_first(Report& report);

// What waiting for a CPU has cost the run, whoever had the CPU meanwhile.
struct CpuDelay {
    explicit CpuDelay(const Report& report);

    double cost = 0;  // in wall time
    // Each location's part in it. They add up to 1.
    std::vector<double> parts;
};

// Which functions a finding names. They are named only on evidence: a wrong one is worse than none.

// Adds the functions in which the culprit spends more than the `waiters` do, over the whole section that has
// the finding's cause. `waiters` are locations, with the time that each lost.
void name_extra_functions(const Report& report, const std::vector<uint32_t>& sections,
                          std::vector<Share> waiters, Finding& finding);

// Adds the functions that take up the finding's cause, a stretch that only master threads run.
void name_serial_functions(const Report& report, Finding& finding);

}  // namespace rankscope::report
