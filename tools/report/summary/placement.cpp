#include "tools/report/summary/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/ranges.hpp"
#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

std::set<uint32_t> cpus_in(const std::string& list) {
    const std::vector<int> cpus = config::listed_numbers(list);
    return {cpus.begin(), cpus.end()};
}

struct Crowd {
    std::string host;
    std::string cpus;
    size_t cpu_count;
    std::vector<uint32_t> locations;
};

// The sets of CPUs to which more threads are confined than they have members.
std::vector<Crowd> find_crowds(const Report& report) {
    std::map<std::string, std::map<std::string, std::vector<uint32_t>>> by_host_and_cpus;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (report.threads[location].in_model && !where.placement.cpus.empty()) {
            by_host_and_cpus[where.host][where.placement.cpus].push_back(location);
        }
    }
    std::vector<Crowd> crowds;
    for (const auto& [host, by_cpus] : by_host_and_cpus) {
        std::map<std::string, std::set<uint32_t>> sets;
        for (const auto& [list, locations] : by_cpus) sets[list] = cpus_in(list);
        for (const auto& [list, cpus] : sets) {
            Crowd crowd{host, list, cpus.size(), {}};
            for (const auto& [other_list, other] : sets) {
                if (!std::includes(cpus.begin(), cpus.end(), other.begin(), other.end())) continue;
                const std::vector<uint32_t>& confined = by_cpus.at(other_list);
                crowd.locations.insert(crowd.locations.end(), confined.begin(), confined.end());
            }
            if (crowd.locations.size() > cpus.size()) crowds.push_back(crowd);
        }
    }
    return crowds;
}

// A thread waits for a CPU in proportion to its use of one, and so not while it sleeps.
double waiting_in_computation(const Report& report, const Thread& thread, double waiting) {
    if (const Counter* clock = find_counter(report.definitions.counters, "task-clock")) {
        const double share =
            value_of(thread.computation_counts, clock->column) / value_of(thread.counts, clock->column);
        if (std::isfinite(share)) return waiting * share;
    }
    return std::min(waiting, thread.time[index_of(Activity::computation)]);
}

// A thread that would only have spun loses nothing by waiting for a CPU. So waiting counts as far as a
// thread computes, or where it hits all of the ranks, one of which is always the one with work to do.
double time_lost(const Report& report, const std::vector<uint32_t>& locations) {
    double in_computation = 0;
    Spread of_masters;
    for (const uint32_t location : locations) {
        const Location& where = report.definitions.locations[location];
        const double waiting =
            std::isnan(where.placement.waiting_for_cpu) ? 0 : where.placement.waiting_for_cpu;
        in_computation =
            std::max(in_computation, waiting_in_computation(report, report.threads[location], waiting));
        if (where.thread == 0) of_masters.add(waiting, location);
    }
    return std::min(std::max(in_computation, of_masters.threads > 1 ? of_masters.min : 0),
                    report.efficiency.runtime());
}

Finding explain(const Report& report, const Crowd& crowd, double cost, size_t crowds) {
    std::set<uint32_t> ranks;
    for (const uint32_t location : crowd.locations) ranks.insert(report.definitions.locations[location].rank);
    const bool of_ranks = ranks.size() == crowd.locations.size();
    Finding finding;
    finding.kind = "shared_core";
    finding.title = fmt::format("Placement of {} on {}",
                                words::counted(crowd.locations.size(), of_ranks ? "rank" : "thread"),
                                crowd.cpu_count == 1 ? "one core" : words::counted(crowd.cpu_count, "core"));
    finding.text = fmt::format(
        "On {}, {}{} share CPU{} {}, and wait for each other's turns to end.{} That inflates all other "
        "times. {}",
        crowd.host, of_ranks ? "" : "the threads of ", words::ranks({ranks.begin(), ranks.end()}),
        crowd.cpu_count == 1 ? "" : "s", crowd.cpus,
        crowds > 1 ? fmt::format(" It is the worst of {} such places.", crowds) : "",
        of_ranks ? "Give each rank a core of its own."
                 : "Give each thread a core of its own, as with mpirun --map-by slot:PE=N or srun -c N.");
    finding.cost = cost;
    finding.culprit = crowd.locations.front();
    return finding;
}

}  // namespace

std::optional<Finding> judge_placement(Report& report) {
    // The kernel's figures are for the whole run.
    if (report.chosen) return std::nullopt;
    const std::vector<Crowd> crowds = find_crowds(report);
    std::optional<Finding> worst;
    for (const Crowd& crowd : crowds) {
        const double cost = time_lost(report, crowd.locations);
        if (cost > (worst ? worst->cost : 0)) worst = explain(report, crowd, cost, crowds.size());
    }
    for (uint32_t location = 0; crowds.empty() && location < report.threads.size(); ++location) {
        const double lost = time_lost(report, {location});
        if (lost <= 0.1 * report.efficiency.runtime()) continue;
        report.notes.push_back(fmt::format("Other work on {} kept {} waiting for a CPU for up to {}.",
                                           report.definitions.locations[location].host,
                                           words::location(report.definitions, location),
                                           words::duration(lost)));
        break;
    }
    return worst;
}

}  // namespace rankscope::report
