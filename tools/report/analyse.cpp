#include "tools/report/analyse.hpp"

#include <malloc.h>

#include "config/environment/job.hpp"
#include "config/environment/variables.hpp"
#include "tools/report/analysis/files.hpp"
#include "tools/report/analysis/phases.hpp"
#include "tools/report/analysis/steps.hpp"
#include "tools/report/findings/findings.hpp"
#include "tools/report/match/match.hpp"
#include "tools/report/read/read_definitions.hpp"
#include "tools/report/scan/scan.hpp"
#include "tools/report/verdicts/verdicts.hpp"

namespace rankscope::report {

std::optional<Report> analyse(const std::string& path, const Options& options) {
    // Otherwise each thread's heap grows by a system call for each chunk, which holds up the other threads.
    // A larger pad would keep what a thread has freed from the stages after it.
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    Report report;
    report.definitions = read_definitions(path);
    add_late_symbols(report.definitions, options.debug_directories);
    const Definitions& definitions = report.definitions;
    Plan plan(definitions, options.from, options.to, options.detail);
    if (options.phase) plan.choose_phase(report.only_phase = *options.phase);
    if (options.on_plan) options.on_plan(plan);
    if (options.from || options.to) {
        report.chosen = {definitions.seconds(plan.span.begin - definitions.begin),
                         definitions.seconds(plan.span.end - definitions.begin)};
    }

    const Executor executor(options.threads, options.alone ? nullptr : ProcessGroup::join());
    if (!options.alone && executor.group() == nullptr && this_job().ranks > 1 && this_job().rank != 0)
        return std::nullopt;
    const std::string scratch =
        options.scratch.empty() ? environment_value("TMPDIR", "/tmp") : options.scratch;
    Store store(scratch, options.memory_mib << 20, executor.group());
    std::optional<Tables> scanned(std::in_place, store);
    scan(plan, *scanned, executor);
    // After one rank's death, the others only wait to be killed. That moment is known only now, so leaving
    // the rest out takes a second scan, which is not worth it for under 1% of the run.
    plan.first_death = find_first_death(plan, *scanned);
    if (plan.first_death && plan.first_death->outlived_by > find_focus(plan, *scanned).length() / 100) {
        plan.focus_limit = plan.first_death->time;
        if (definitions.mode == Definitions::Mode::trace) scan(plan, scanned.emplace(store), executor);
    }
    Tables& tables = *scanned;
    const TimeSpan focus = find_focus(plan, tables);
    find_waits(plan, tables, executor, focus);
    if (executor.group() != nullptr) executor.group()->leave();
    if (!executor.is_leader()) return std::nullopt;

    report.derived = derive_metrics(definitions);
    malloc_trim(0);
    // A site and the stretch after it take about 1 KiB. For people, a tenth of what fits is plenty.
    const size_t most_sites =
        std::max<size_t>(options.memory_mib * 110, 1000) * (options.is_for_scripts ? 10 : 1);
    const RowMaps maps = summarise_rows(tables, most_sites, report);
    summarise_counters(plan, report);
    summarise_run(plan, tables, maps, report);
    summarise_efficiency(plan, tables, focus, report);
    const States states(plan, tables, maps);
    summarise_waits(tables, maps, states, report);
    if (!report.from_totals) summarise_critical_path(plan, tables, focus, states, report);
    for (const Row& row : report.rows) {
        if (row.call_site == none) continue;
        report.call_sites[row.call_site].in_focus += row.in_focus;
        report.call_sites[row.call_site].waiting += row.waiting;
        report.call_sites[row.call_site].critical += row.critical;
    }
    summarise_files(tables, maps, report);
    summarise_samples(tables, maps, report);
    summarise_phases(plan, tables, maps, report);
    summarise_call_trees(tables, report);
    summarise_event_lines(tables, report);
    set_wall_times(report);
    report.verdicts = make_verdicts(tables, maps, report);
    report.findings = make_findings(plan, tables, maps, states, focus, report);
    locate_findings(tables, maps, report);
    put_deadlock_first(report);
    withhold_untraced(report);
    if (options.on_events) options.on_events({report, plan, tables, maps, options.threads, scratch});
    return report;
}

}  // namespace rankscope::report
