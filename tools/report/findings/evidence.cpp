#include "tools/report/findings/evidence.hpp"

namespace rankscope::report {
namespace {

// The system's noise alone makes ranks wait for a few percent of a run.
constexpr double least_share = 0.05;

}  // namespace

Evidence::Evidence(const Tables& tables, const RowMaps& maps, const States& states, const Report& report)
    : tables(tables),
      maps(maps),
      states(states),
      report(report),
      sections(report, maps),
      least(least_share * report.efficiency.recorded),
      team_sizes(report.definitions.ranks, 1),
      sections_before_(sections.of_ranks) {
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (where.thread == 0) masters.push_back(location);
        if (where.thread != 0 && report.threads[location].in_model) ++team_sizes[where.rank];
    }
    for (uint32_t index = 0; index < report.rows.size(); ++index) {
        if (report.rows[index].to) sections_before_[report.rows[index].to_row] = sections.of_ranks[index];
    }
}

Scenario Evidence::change_section(uint32_t section, uint8_t change) const {
    Scenario scenario;
    for (uint32_t row = 0; row < report.rows.size(); ++row) {
        if (section_of(row) == section && !report.rows[row].to) scenario.changes[row] = change;
    }
    return scenario;
}

Remedy Evidence::shorten(uint32_t row, const std::vector<double>& seconds) const {
    const uint32_t section = row != none ? section_of(row) : none;
    Remedy remedy{section != none ? change_section(section, Scenario::shortened) : Scenario{}, 0};
    if (section == none) remedy.scenario.everywhere = Scenario::shortened;
    const auto in_sections = time_by_rank([&](uint32_t own) { return sections.of_ranks[own] != none; }, true);
    const auto in_this = time_by_rank([&](uint32_t own) { return sections.of_ranks[own] == section; }, true);
    const auto between_calls = time_by_rank(
        [&](uint32_t own) {
            return report.rows[own].activity != Activity::mpi && report.rows[own].activity != Activity::io;
        },
        true);
    for (uint32_t rank = 0; rank < masters.size(); ++rank) {
        // What is in no section, such as forking and joining, is taken to be spread over them all.
        const double whole = between_calls[rank] * (section != none ? in_this[rank] / in_sections[rank] : 1);
        remedy.scenario.cuts.push_back(whole > 0 ? std::min(1.0, seconds[rank] / whole) : 0);
        remedy.estimate += seconds[rank] / report.efficiency.ranks;
    }
    return remedy;
}

std::vector<double> Evidence::time_by_rank(const std::function<bool(uint32_t)>& is_chosen,
                                           bool masters_only) const {
    std::vector<double> times(masters.size(), 0);
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (masters_only && where.thread != 0) continue;
        auto row = maps[location].begin();
        tables.rows.for_each(location, [&](const RowTotals& totals) {
            if (is_chosen(*row++)) times[where.rank] += report.definitions.seconds(totals.in_focus);
        });
    }
    return times;
}

}  // namespace rankscope::report
