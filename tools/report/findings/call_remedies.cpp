// How the run would change if calls took no time of their own, or were gone.

#include <set>

#include "tools/report/findings/call_group.hpp"

namespace rankscope::report {
namespace {

// By rank: what tracing these calls takes outside them, which goes when they do. Each call has a share in
// writing out the records, and the interval before it holds as much of the tracer as the shortest does.
std::vector<double> tracing_time(const Evidence& evidence, const std::set<uint32_t>& rows) {
    const Report& report = evidence.report;
    std::vector<double> times(evidence.masters.size(), 0);
    for (uint32_t rank = 0; rank < times.size() && report.definitions.is_own(); ++rank) {
        const uint32_t master = evidence.masters[rank];
        uint64_t calls = 0;
        auto row = evidence.maps[master].begin();
        evidence.tables.rows.for_each(master, [&](const RowTotals& totals) {
            if (rows.contains(*row++)) calls += totals.calls_in_focus;
        });
        if (calls == 0) continue;
        const double shortest =
            report.definitions.seconds(evidence.tables.locations.only(master).shortest_interval);
        const Thread& thread = report.threads[master];
        times[rank] = static_cast<double>(calls) * std::min(shortest, most_cost_per_boundary) +
                      ratio(calls, thread.calls) * (thread.time_in(Activity::tracer) - thread.unmeasured);
    }
    return times;
}

// Calls that are gone do not wait either.
Remedy without_calls(const Evidence& evidence, const std::set<uint32_t>& rows, double cost) {
    const Report& report = evidence.report;
    Remedy remedy{{}, cost};
    remedy.scenario.cuts = tracing_time(evidence, rows);
    for (const uint32_t row : rows) {
        remedy.scenario.changes[row] = Scenario::instant | Scenario::buffered | Scenario::overlapped |
                                       Scenario::unblocked | Scenario::shortened;
    }
    const std::vector<double> before = evidence.time_by_rank(
        [&](uint32_t row) {
            return rows.contains(report.rows[row].to_row) || report.rows[row].activity == Activity::tracer;
        },
        true);
    for (size_t rank = 0; rank < before.size(); ++rank) {
        double& cut = remedy.scenario.cuts[rank];
        cut = cut > 0 ? std::min(1.0, cut / before[rank]) : 0;
    }
    return remedy;
}

}  // namespace

std::optional<Remedy> remedy_for(const Evidence& evidence, const CallGroup& group, const Finding& finding) {
    const Report& report = evidence.report;
    const Row& first = report.rows[finding.row];
    const std::set<uint32_t> rows(group.rows.begin(), group.rows.end());
    if (finding.symptom == Symptom::short_regions || first.role == Role::synthetic) {
        std::vector<double> gains =
            evidence.time_by_rank([&](uint32_t row) { return rows.contains(row); }, true);
        std::ranges::transform(gains, tracing_time(evidence, rows), gains.begin(), std::plus());
        return evidence.shorten(none, gains);
    }
    if (finding.symptom == Symptom::other && (report.from_totals || may_wait(report, first)))
        return std::nullopt;
    if (finding.kind == FindingKind::openmp_time) {
        std::vector<double> gains =
            evidence.time_by_rank([&](uint32_t row) { return row == finding.row; }, false);
        for (size_t rank = 0; rank < gains.size(); ++rank)
            gains[rank] *= own_time(report, first) / first.in_focus / evidence.team_sizes[rank];
        return evidence.shorten(finding.row, gains);
    }
    if (finding.symptom != Symptom::other) return without_calls(evidence, rows, finding.cost);
    Remedy remedy{{}, finding.cost};
    for (const uint32_t row : rows) remedy.scenario.changes[row] = Scenario::instant;
    return remedy;
}

}  // namespace rankscope::report
