// Threads that the scheduler may move away from their caches and their memory.

#include <fmt/format.h>

#include <set>

#include "config/ranges.hpp"
#include "tools/report/findings/findings.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// Each move costs the thread its private caches, which take some tens of microseconds to fill.
constexpr double least_migrations_per_second = 100;

}  // namespace

std::optional<Finding> find_migration(const Report& report) {
    const Definitions& definitions = report.definitions;
    const Counter* counter = find_counter(definitions.counters, "cpu-migrations");
    std::set<uint32_t> straddling;
    Spread moves;
    Finding finding;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        if (!report.threads[location].in_model) continue;
        if (config::listed_numbers(definitions.locations[location].placement.numa_nodes).size() > 1) {
            straddling.insert(definitions.locations[location].rank);
            finding.culprit = std::min(finding.culprit, location);
        }
        const double count =
            counter != nullptr ? value_of(report.threads[location].counts, counter->column) : NAN;
        if (count > 0) moves.add(count, location);
    }
    const bool migrates = moves.max > least_migrations_per_second * std::max(report.wall, 1.0);
    if (!migrates && straddling.empty()) return std::nullopt;

    finding.kind = FindingKind::migration;
    finding.cost = NAN;
    finding.title = migrates ? "Threads migrate between cores" : "Threads straddle NUMA nodes";
    if (!straddling.empty()) {
        finding.text = fmt::format(
            "Threads of {} may run on several NUMA nodes, such as {}, and so away from their memory.",
            words::ranks({straddling.begin(), straddling.end()}),
            definitions.locations[finding.culprit].placement.numa_nodes);
    }
    if (migrates) {
        finding.culprit = moves.max_location;
        finding.text += fmt::format("{}The scheduler moved {} {} times.", finding.text.empty() ? "" : " ",
                                    words::location(definitions, moves.max_location),
                                    words::counted(std::llround(moves.max), ""));
    }
    finding.advice =
        "Bind ranks with mpirun --bind-to core or srun --cpu-bind=cores, and threads with OMP_PLACES=cores "
        "and OMP_PROC_BIND=close.";
    return finding;
}

}  // namespace rankscope::report
