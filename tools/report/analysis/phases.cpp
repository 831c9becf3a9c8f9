#include "tools/report/analysis/phases.hpp"

#include <fmt/format.h>

#include <numeric>

#include "tools/report/analysis/samples.hpp"
#include "tools/report/model/phases.hpp"
#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

constexpr size_t most_functions = 8;
constexpr double most_of_it = 0.8;

using TimeBy = std::map<uint32_t, double>;

// Remembers `phases_at`.
class Nesting {
public:
    explicit Nesting(const Definitions& definitions) : definitions_(definitions) {}

    const std::vector<uint32_t>& at(uint32_t site) {
        const auto [entry, added] = regions_.try_emplace(site);
        if (added) entry->second = phases_at(definitions_, site);
        return entry->second;
    }

private:
    const Definitions& definitions_;
    std::map<uint32_t, std::vector<uint32_t>> regions_;
};

class PhaseSummary {
public:
    PhaseSummary(const Tables& tables, const Report& report)
        : tables_(tables), report_(report), definitions_(report.definitions), nesting_(definitions_) {}

    void add(uint32_t location) {
        const std::vector<RowTotals> rows = tables_.rows.all(location);
        add_rows(location, rows);
        tables_.wait_totals.for_each(location, [&](const WaitTotal& wait) {
            for (const uint32_t region : nesting_.at(rows[wait.row].phase))
                sums_[region].phase.waiting += definitions_.seconds(wait.ticks);
        });
        add_samples(location);
    }

    std::vector<Phase> finish() {
        std::vector<Phase> phases;
        for (auto& [region, sums] : sums_) {
            if (sums.phase.time.threads == 0) continue;
            Phase& phase = phases.emplace_back(std::move(sums.phase));
            phase.name = definitions_.regions[region].name;
            const uint32_t within =
                std::ranges::max_element(sums.within, {}, &TimeBy::value_type::second)->first;
            if (within != none) phase.within = definitions_.regions[within].name;
            if (report_.from_totals) phase.waiting = NAN;
            // Like the run's, they need all ranks, and all of their time.
            if (!std::isnan(report_.efficiency.overall.parallel) && sums.runtime > 0) {
                const double mean = sums.useful.sum / report_.efficiency.threads;
                phase.efficiency = {mean / sums.runtime, mean / sums.useful.max,
                                    sums.useful.max / sums.runtime};
            }
            for (const auto& [function, time] : sums.functions) phase.functions.push_back({function, time});
            keep_largest(phase.functions, &Share::time, most_functions);
        }
        keep_largest(phases, [](const Phase& phase) { return phase.time.max; });
        return phases;
    }

private:
    struct Sums {
        Phase phase;
        Spread useful;
        double runtime = 0;
        TimeBy within;  // by region
        TimeBy functions;
    };

    // Of one location.
    struct Times {
        uint64_t calls = 0;
        Ticks own = 0;  // in the phases that it began itself
        Ticks busy = 0;
        Ticks useful = 0;
    };

    Activity activity_of(const RowTotals& row) const {
        return row.region == none ? Activity::computation : definitions_.regions[row.region].activity;
    }

    void add_rows(uint32_t location, const std::vector<RowTotals>& rows) {
        const std::vector<double> values = tables_.counters.all(location);
        const size_t columns = values.size() / std::max<size_t>(rows.size(), 1);
        std::map<uint32_t, Times> by_phase;
        for (size_t index = 0; index < rows.size(); ++index) {
            const RowTotals& row = rows[index];
            const std::vector<uint32_t>& regions = nesting_.at(row.phase);
            for (const uint32_t region : regions) {
                Phase& phase = sums_[region].phase;
                phase.by_activity[index_of(activity_of(row))] += definitions_.seconds(row.exclusive);
                add_counts(phase.counts, std::span(values).subspan(index * columns, columns));
                by_phase[region].busy += row.in_focus;
                if (activity_of(row) == Activity::computation) by_phase[region].useful += row.in_focus;
            }
            if (regions.empty() || row.region != regions.front()) continue;
            by_phase[row.region].calls += row.calls;
            by_phase[row.region].own += row.inclusive;
            sums_[row.region].within[regions.size() > 1 ? regions[1] : none] +=
                definitions_.seconds(row.inclusive);
        }
        for (const auto& [region, times] : by_phase) {
            Sums& sums = sums_[region];
            sums.phase.calls += times.calls;
            if (times.calls != 0 || times.own != 0)
                sums.phase.time.add(definitions_.seconds(times.own), location);
            if (!report_.threads[location].in_model) continue;
            sums.useful.add(definitions_.seconds(times.useful), location);
            sums.runtime = std::max(sums.runtime, definitions_.seconds(times.busy));
        }
    }

    void add_samples(uint32_t location) {
        const LocationSamples all(tables_, report_, location);
        for (const Sample& sample : all.samples) {
            if (!sample.is_on_cpu() || sample.in_runtime || !all.is_of_program(sample) ||
                sample.frame == none || sample.row == none)
                continue;
            for (const uint32_t region : nesting_.at(all.rows[sample.row].phase))
                sums_[region].functions[report_.sampling.frames[sample.frame].function] += sample.seconds;
        }
    }

    const Tables& tables_;
    const Report& report_;
    const Definitions& definitions_;
    Nesting nesting_;
    std::map<uint32_t, Sums> sums_;  // by region
};

// How the time of one of the report's rows is divided among the phases.
struct Division {
    TimeBy by_site;

    // The name of the innermost phase that holds most of it, or nothing.
    std::string main_phase(const Definitions& definitions, Nesting& nesting) const {
        double all = 0;
        TimeBy by_region;
        for (const auto& [site, time] : by_site) {
            all += time;
            for (const uint32_t region : nesting.at(site)) by_region[region] += time;
        }
        if (all == 0) return "";
        for (const uint32_t site : by_falling_time()) {
            for (const uint32_t region : nesting.at(site)) {
                if (by_region[region] >= most_of_it * all) return definitions.regions[region].name;
            }
        }
        return "";
    }

    std::vector<uint32_t> by_falling_time() const {
        std::vector<uint32_t> sites;
        for (const auto& [site, time] : by_site) sites.push_back(site);
        keep_largest(sites, [&](uint32_t site) { return by_site.at(site); });
        return sites;
    }
};

bool is_of_waiting(const Finding& finding) {
    return std::ranges::count(wait_table, finding.kind, &WaitTraits::finding) != 0 &&
           finding.kind != FindingKind::idle_threads;
}

bool has_phases(const Definitions& definitions) {
    return std::ranges::count(definitions.regions, Role::phase, &Region::role) != 0;
}

}  // namespace

void summarise_phases(const Plan& plan, const Tables& tables, const RowMaps& maps, Report& report) {
    if (!has_phases(plan.definitions)) return;
    PhaseSummary summary(tables, report);
    bool is_partial = false;
    for (uint32_t location = 0; location < maps.size(); ++location) {
        summary.add(location);
        is_partial = is_partial || tables.locations.only(location).lacks_phases != 0;
    }
    report.phases = summary.finish();
    if (is_partial) {
        report.notes.emplace_back(
            "There are too many combinations of call and phase. The later ones count for no phase, so of a "
            "phase's figures only its time and calls are whole.");
    }
    if (report.only_phase.empty()) return;
    if (report.from_totals)
        report.notes.emplace_back("Totals do not keep messages and bytes by phase, so those are left out.");
    // A worker is in no phase between its teams. It idles for the rest of the time that its master is in this
    // one.
    constexpr size_t idle = index_of(WaitKind::idle_threads);
    for (uint32_t location = 0; location < maps.size() && report.knows_waits(); ++location) {
        Thread& thread = report.threads[location];
        if (plan.definitions.locations[location].thread != 0)
            report.waits[idle] += thread.waits[idle] = thread.time_in(Activity::idle);
    }
}

void locate_findings(const Tables& tables, const RowMaps& maps, Report& report) {
    const Definitions& definitions = report.definitions;
    if (!has_phases(definitions)) return;
    std::vector<Division> places(report.findings.size());
    std::vector<Division> causes(report.findings.size());
    for (uint32_t location = 0; location < maps.size(); ++location) {
        const std::vector<RowTotals> rows = tables.rows.all(location);
        std::vector<Ticks> waiting(rows.size());
        tables.wait_totals.for_each(location,
                                    [&](const WaitTotal& wait) { waiting[wait.row] += wait.ticks; });
        for (size_t index = 0; index < report.findings.size(); ++index) {
            const Finding& finding = report.findings[index];
            const bool is_culprit = finding.culprit == none || finding.culprit == location;
            for (size_t row = 0; row < rows.size(); ++row) {
                if (maps[location][row] == finding.row) {
                    places[index].by_site[rows[row].phase] +=
                        definitions.seconds(is_of_waiting(finding) ? waiting[row] : rows[row].exclusive);
                }
                if (maps[location][row] == finding.cause_row && is_culprit)
                    causes[index].by_site[rows[row].phase] += definitions.seconds(rows[row].exclusive);
            }
        }
    }
    Nesting nesting(definitions);
    for (size_t index = 0; index < report.findings.size(); ++index) {
        Finding& finding = report.findings[index];
        finding.phase = places[index].main_phase(definitions, nesting);
        finding.cause_phase = causes[index].main_phase(definitions, nesting);
        const bool differ = !finding.cause_phase.empty() && finding.cause_phase != finding.phase;
        if (!finding.phase.empty() && (differ || finding.phase != report.only_phase)) {
            finding.text +=
                fmt::format(" It lies in the phase '{}'{}.", finding.phase,
                            differ ? fmt::format(", and its cause in '{}'", finding.cause_phase) : "");
        } else if (differ) {
            finding.text += fmt::format(" Its cause lies in the phase '{}'.", finding.cause_phase);
        }
    }
}

}  // namespace rankscope::report
