#include "tools/report/analysis/steps.hpp"

#include "writers/journal/definitions.hpp"

namespace rankscope::report {
namespace {

void withhold_times(Report& report, Activity first, Activity second) {
    for (Thread& thread : report.threads) thread.time[index_of(first)] = thread.time[index_of(second)] = NAN;
}

// What seems to be serial code or work may be a wait for another rank. A team's own losses are still true.
void withhold_for_mpi(Report& report) {
    report.efficiency.mpi.reset();
    withhold_times(report, Activity::mpi, Activity::computation);
    report.critical_length = 0;
    for (Thread& thread : report.threads) thread.critical = NAN;
    for (auto* rows : {&report.rows, &report.call_sites, &report.regions}) {
        for (Row& row : *rows) row.critical = NAN;
    }
    std::erase_if(report.findings, [](const Finding& finding) { return traits(finding.kind).needs_mpi; });
}

}  // namespace

void withhold_untraced(Report& report) {
    const auto& untraced = report.definitions.untraced;
    if (untraced.empty()) return;
    report.complete = false;
    // With master threads only, the overall factors are MPI's.
    Efficiency& efficiency = report.efficiency;
    if (!efficiency.mpi && !std::isnan(efficiency.overall.parallel)) efficiency.mpi = efficiency.overall;
    efficiency.overall = {};
    efficiency.serialisation = efficiency.transfer = efficiency.io = NAN;
    efficiency.openmp.reset();
    if (untraced.contains(journal::Untraced::openmp))
        withhold_times(report, Activity::openmp, Activity::idle);
    if (untraced.contains(journal::Untraced::mpi)) withhold_for_mpi(report);
}

}  // namespace rankscope::report
