#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "config/ranges.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// The system's own work takes a little on any host.
constexpr double least_contention = 0.05;
constexpr double noted_share = 0.1;

std::set<uint32_t> cpus_in(const std::string& list) {
    const std::vector<int> cpus = config::listed_numbers(list);
    return {cpus.begin(), cpus.end()};
}

// Some CPUs of a host, and the threads that are confined to them.
struct CpuGroup {
    std::string host;
    std::string cpus;
    size_t cpu_count;
    std::vector<uint32_t> locations;
};

// The sets of CPUs to which more threads are confined than they have members.
std::vector<CpuGroup> oversubscribed_groups(const Report& report) {
    std::map<std::string, std::map<std::string, std::vector<uint32_t>>> by_host_and_cpus;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Location& where = report.definitions.locations[location];
        if (report.threads[location].in_model && !where.placement.cpus.empty()) {
            by_host_and_cpus[where.host][where.placement.cpus].push_back(location);
        }
    }
    std::vector<CpuGroup> groups;
    for (const auto& [host, by_cpus] : by_host_and_cpus) {
        std::map<std::string, std::set<uint32_t>> sets;
        for (const auto& [list, locations] : by_cpus) sets[list] = cpus_in(list);
        for (const auto& [list, cpus] : sets) {
            CpuGroup group{host, list, cpus.size(), {}};
            for (const auto& [other_list, other] : sets) {
                if (!std::includes(cpus.begin(), cpus.end(), other.begin(), other.end())) continue;
                const std::vector<uint32_t>& confined = by_cpus.at(other_list);
                group.locations.insert(group.locations.end(), confined.begin(), confined.end());
            }
            if (group.locations.size() > cpus.size()) groups.push_back(group);
        }
    }
    return groups;
}

// For each location, the most of its waiting for a CPU that its own group explains. Its threads wait for each
// other only while they fill all of their CPUs, and only as many do as are awake beyond that number.
std::vector<double> shares_of_groups(const Report& report, const std::vector<CpuGroup>& groups) {
    std::vector<double> shares(report.threads.size(), 0);
    for (const CpuGroup& group : groups) {
        double running = 0;
        double waiting = 0;
        std::vector<double> awake;
        for (const uint32_t location : group.locations) {
            const Placement& placement = report.definitions.locations[location].placement;
            if (std::isnan(placement.waiting_for_cpu)) continue;
            running += placement.on_cpu;
            waiting += placement.waiting_for_cpu;
            awake.push_back(placement.on_cpu + placement.waiting_for_cpu);
        }
        std::ranges::sort(awake);
        awake.resize(awake.size() - std::min(awake.size(), group.cpu_count));
        const double own =
            std::min(running * static_cast<double>(awake.size()) / static_cast<double>(group.cpu_count),
                     std::accumulate(awake.begin(), awake.end(), 0.0));
        for (const uint32_t location : group.locations)
            shares[location] = std::max(shares[location], own < waiting ? own / waiting : 1);
    }
    return shares;
}

// For each rank, the CPU time that went to anything but the job on the rank's CPUs. Waiting alone does not
// prove that there was any: waking an idle CPU takes time too. Unbounded where the run has not told.
std::vector<double> other_work(const Definitions& definitions) {
    std::vector<std::set<uint32_t>> cpus(definitions.ranks);
    for (const Location& where : definitions.locations) cpus[where.rank].merge(cpus_in(where.placement.cpus));
    const auto tells = [](const Location& where) {
        return where.thread == 0 && where.placement.cpus_busy >= 0;
    };
    const auto length = [](const Location& where) {
        return where.placement.on_cpu + where.placement.off_cpu;
    };

    std::map<std::string, std::map<uint32_t, double>> own_load;  // by host and CPU
    for (const Location& where : definitions.locations) {
        if (!tells(where)) continue;
        for (const uint32_t cpu : cpus[where.rank]) {
            own_load[where.host][cpu] +=
                where.placement.process_on_cpu / length(where) / static_cast<double>(cpus[where.rank].size());
        }
    }
    std::vector<double> others(definitions.ranks, HUGE_VAL);
    for (const Location& where : definitions.locations) {
        if (!tells(where)) continue;
        // The kernel gives each CPU's idle time in hundredths of a second.
        double time = where.placement.cpus_busy - 0.02 * std::sqrt(cpus[where.rank].size());
        for (const uint32_t cpu : cpus[where.rank]) time -= own_load[where.host][cpu] * length(where);
        others[where.rank] = std::max(0.0, time);
    }
    return others;
}

Finding explain_sharing(const Report& report, const CpuGroup& group, double cost, size_t groups) {
    std::set<uint32_t> ranks;
    for (const uint32_t location : group.locations) ranks.insert(report.definitions.locations[location].rank);
    const bool of_ranks = ranks.size() == group.locations.size();
    Finding finding;
    finding.kind = FindingKind::shared_core;
    finding.title = fmt::format("Placement of {} on {}",
                                words::counted(group.locations.size(), of_ranks ? "rank" : "thread"),
                                group.cpu_count == 1 ? "one core" : words::counted(group.cpu_count, "core"));
    finding.text = fmt::format(
        "On {}, {}{} share CPU{} {}, and wait for each other's turns to end.{} That inflates all other "
        "times.",
        group.host, of_ranks ? "" : "the threads of ", words::ranks({ranks.begin(), ranks.end()}),
        group.cpu_count == 1 ? "" : "s", group.cpus,
        groups > 1 ? fmt::format(" It is the worst of {} such places.", groups) : "");
    finding.advice =
        of_ranks ? "Give each rank a core of its own."
                 : "Give each thread a core of its own, as with mpirun --map-by slot:PE=N or srun -c N.";
    finding.cost = finding.saves = cost;
    finding.culprit = group.locations.front();
    return finding;
}

Finding explain_contention(const Report& report, const Spread& costs, const std::vector<double>& others) {
    const Location& where = report.definitions.locations[costs.max_location];
    const double throttled = where.placement.throttled;
    const bool by_quota = throttled > others[where.rank];
    Finding finding;
    finding.kind = FindingKind::cpu_contention;
    finding.title = (by_quota ? "A CPU quota on " : "Other work on ") + where.host;
    finding.text = fmt::format(
        "It kept {} waiting for a CPU, for {} in all. That inflates all other times, and causes waits that "
        "are no fault of the program.",
        words::location(report.definitions, costs.max_location),
        words::duration(where.placement.waiting_for_cpu));
    finding.advice = by_quota ? "Raise the CPU limit of the job's container or cgroup, and measure again."
                              : "Measure again on cores that nothing else uses.";
    finding.cost = finding.saves = costs.sum;
    finding.culprit = costs.max_location;
    return finding;
}

// The kernel's figures have no times, so they cannot be cut to a time range.
void note_whole_run(Report& report) {
    Spread shares;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const Placement& placement = report.definitions.locations[location].placement;
        if (placement.waiting_for_cpu > 0)
            shares.add(placement.waiting_for_cpu / (placement.on_cpu + placement.off_cpu), location);
    }
    if (shares.max <= noted_share) return;
    report.notes.push_back(
        fmt::format("Of the whole run, {} spent {} waiting for a CPU, which may inflate all times. The "
                    "report without --from and --to gives the cause.",
                    words::location(report.definitions, shares.max_location), words::percent(shares.max)));
}

}  // namespace

std::vector<Finding> judge_placement(Report& report) {
    const Definitions& definitions = report.definitions;
    if (report.chosen) {
        note_whole_run(report);
        return {};
    }
    const CpuDelay delay(report);
    if (delay.cost <= 0) return {};
    const std::vector<CpuGroup> groups = oversubscribed_groups(report);
    const std::vector<double> self_caused = shares_of_groups(report, groups);
    const std::vector<double> others = other_work(definitions);
    std::vector<double> to_groups(self_caused.size(), 0);
    Spread to_others;
    Spread unexplained;
    for (uint32_t location = 0; location < self_caused.size(); ++location) {
        if (delay.parts[location] == 0) continue;
        const Location& where = definitions.locations[location];
        const double taken = others[where.rank] + where.placement.throttled;
        const double foreign = std::min(1 - self_caused[location], taken / where.placement.waiting_for_cpu);
        const double cost = delay.cost * delay.parts[location];
        to_others.add(cost * foreign, location);
        if (self_caused[location] > 0) {
            to_groups[location] = cost * (1 - foreign);
        } else {
            unexplained.add(cost * (1 - foreign), location);
        }
    }

    std::vector<Finding> findings;
    if (to_others.sum > least_contention * report.efficiency.recorded)
        findings.push_back(explain_contention(report, to_others, others));
    const auto loss = [&](const CpuGroup& group) {
        double sum = 0;
        for (const uint32_t location : group.locations) sum += to_groups[location];
        return sum;
    };
    if (!groups.empty()) {
        findings.push_back(explain_sharing(report, std::ranges::max(groups, {}, loss),
                                           std::accumulate(to_groups.begin(), to_groups.end(), 0.0),
                                           groups.size()));
    }
    if (unexplained.sum > noted_share * report.efficiency.recorded) {
        report.notes.push_back(fmt::format(
            "Waiting for a CPU cost about {}, most of all on {}, and other work does not explain it. Threads "
            "that are not bound to cores may have shared one, or the program has threads that are not "
            "traced.",
            words::duration(unexplained.sum), words::location(definitions, unexplained.max_location)));
    }
    return findings;
}

}  // namespace rankscope::report
