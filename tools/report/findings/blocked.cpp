#include "tools/report/findings/findings.hpp"

#include <fmt/format.h>

#include "tools/report/model/words.hpp"

namespace rankscope::report {

// What a rank sleeps more than the others is an imbalance, so only the time that all of them share counts
// here.
std::vector<Finding> find_blocking(const Report& report) {
    struct Blocking {
        std::map<uint32_t, double> by_location;
        std::map<uint32_t, double> by_row;
    };
    std::map<uint32_t, Blocking> by_function;
    for (const auto& [row, times] : report.sampling.by_row) {
        for (const Sampling::Time& time : times) {
            if (time.blocked <= 0 || !report.threads[time.location].in_model) continue;
            by_function[time.function].by_location[time.location] += time.blocked;
            by_function[time.function].by_row[row] += time.blocked;
        }
    }

    constexpr auto time_of = &std::pair<const uint32_t, double>::second;
    std::vector<Finding> findings;
    for (const auto& [index, blocking] : by_function) {
        std::map<uint32_t, double> by_rank;
        for (const auto& [location, time] : blocking.by_location) {
            double& longest = by_rank[report.definitions.locations[location].rank];
            longest = std::max(longest, time);
        }
        if (by_rank.size() < report.efficiency.ranks) continue;
        const HotFunction& function = report.functions[index];
        Finding& finding = findings.emplace_back();
        finding.kind = FindingKind::blocked;
        finding.cost =
            std::min(std::ranges::min_element(by_rank, {}, time_of)->second, report.efficiency.recorded);
        finding.row = std::ranges::max_element(blocking.by_row, {}, time_of)->first;
        finding.functions = {{index, finding.cost}};
        finding.title = "Blocked in " + words::without_parameters(function.name);
        finding.text =
            fmt::format("{} sleeps for {}{} in {}, outside MPI and file calls.",
                        by_rank.size() > 1 ? "Each rank" : "The program", words::duration(finding.cost),
                        by_rank.size() > 1 ? " or more" : "", words::blamed(report, index));
        finding.advice =
            "Remove the sleep, or overlap what it waits for (a lock, a device, a child process or a page "
            "from disk) with computation.";
    }
    return findings;
}

}  // namespace rankscope::report
