// Names functions by when their samples were taken, where the totals of two threads would not differ.

#include <set>

#include "tools/report/analysis/samples.hpp"
#include "tools/report/findings/findings.hpp"

namespace rankscope::report {
namespace {

// Gives the function that the program's author wrote, and the time in seconds since the start of the trace.
void for_each_own_sample(const Evidence& evidence, uint32_t location,
                         const std::function<void(const Sample&, uint32_t, double)>& visit) {
    const Report& report = evidence.report;
    for_each_sample(evidence.tables, evidence.maps, report, location, [&](const Sample& sample) {
        if (sample.in_runtime || sample.frame == none || sample.state == CpuState::waiting_for_cpu) return;
        if (sample.other_thread != 0 && !sample.is_on_cpu()) return;
        visit(sample, report.sampling.frames[user_frame(report, sample.frame)].function,
              instance_of(report.definitions, location, {sample.time, sample.time}).from);
    });
}

void add(Estimate& estimate, const Sample& sample, double weight) {
    estimate.add({.location = none,
                  .function = none,
                  .time = sample.seconds,
                  .variance = sample.seconds * sample.seconds / sample.count},
                 weight);
    estimate.in_cause = HUGE_VAL;
}

// The waits of a finding, by the location that waited.
std::map<uint32_t, std::vector<SnapshotWait>> waits_of(const Evidence& evidence, const Finding& finding) {
    std::set<std::pair<uint32_t, uint32_t>> wanted;
    std::map<uint32_t, std::vector<SnapshotWait>> waits;
    for (const uint32_t index : finding.wait_states) {
        const WaitState& state = evidence.report.wait_states[index];
        wanted.emplace(state.row, index_of(state.kind));
        for (const Share& waiter : state.waiters) waits[waiter.who];
    }
    for (auto& entry : waits) {
        evidence.tables.snapshot_waits.for_each(entry.first, [&](const SnapshotWait& wait) {
            if (wanted.contains({evidence.maps[entry.first][wait.row], wait.kind}))
                entry.second.push_back(wait);
        });
    }
    return waits;
}

// Totals have only the mean time of a function's samples. That of a growing one is later than the others'.
void name_late_functions(const Evidence& evidence, Finding& finding) {
    struct Moments {
        double count = 0;
        double sum_of_times = 0;
        double seconds = 0;
    };
    const Report& report = evidence.report;
    const TimeSteps& steps = report.steps;
    std::map<uint32_t, Moments> functions;
    Moments all;
    for (const uint32_t master : evidence.masters) {
        for_each_own_sample(evidence, master, [&](const Sample& sample, uint32_t function, double time) {
            if (time < steps.series.front().from || time > steps.series.back().to) return;
            for (Moments* sums : {&functions[function], &all})
                *sums = {sums->count + sample.count, sums->sum_of_times + time * sample.count,
                         sums->seconds + sample.seconds};
        });
    }
    std::map<uint32_t, Estimate> estimates;
    const double length = steps.series.back().to - steps.series.front().from;
    for (const auto& [function, own] : functions) {
        const double others = all.count - own.count;
        const double delay = own.sum_of_times / own.count - (all.sum_of_times - own.sum_of_times) / others;
        // Times that are spread evenly have a variance of a twelfth of the square of their range.
        const double deviation = length * std::sqrt((1 / own.count + 1 / others) / 12);
        const double time = own.seconds / report.efficiency.ranks;
        if (others == 0 || delay > 0)
            estimates[function] = {time, others == 0 ? 0 : std::pow(time * deviation / delay, 2), time};
    }
    name_functions(evidence.report, estimates, finding.cost, finding);
}

}  // namespace

// Since the two last waited for each other, what did the late thread do that the waiting one did not?
void name_moving_functions(const Evidence& evidence, Finding& finding) {
    const auto waits = waits_of(evidence, finding);
    std::map<uint32_t, std::vector<std::pair<uint32_t, int>>>
        changes;  // of each location's weight, at snapshots
    for (const auto& [waiter, own] : waits) {
        for (const SnapshotWait& wait : own) {
            uint32_t since = wait.since;
            if (const auto theirs = waits.find(wait.culprit); theirs != waits.end()) {
                const auto later =
                    std::ranges::upper_bound(theirs->second, wait.begin, {}, &SnapshotWait::end);
                if (later != theirs->second.begin()) since = std::max(since, std::prev(later)->end);
            }
            for (const auto& [location, weight] : {std::pair(wait.culprit, 1), std::pair(waiter, -1)})
                changes[location].insert(changes[location].end(), {{since, weight}, {wait.end, -weight}});
        }
    }
    if (changes.size() < 2) return;
    const auto others = static_cast<double>(changes.size() - 1);
    std::map<uint32_t, Estimate> estimates;
    for (auto& entry : changes) {
        std::ranges::sort(entry.second);
        auto next = entry.second.begin();
        int weight = 0;
        for_each_own_sample(evidence, entry.first, [&](const Sample& sample, uint32_t function, double time) {
            const uint32_t snapshot = evidence.states.between(time, time).first;
            for (; next != entry.second.end() && next->first <= snapshot; ++next) weight += next->second;
            add(estimates[function], sample, weight / others);
        });
    }
    double waiting = 0;
    for (const uint32_t index : finding.wait_states) waiting += evidence.report.wait_states[index].time;
    name_functions(evidence.report, estimates, waiting / others, finding);
}

void name_slower_functions(const Evidence& evidence, const SlowSteps& steps, Finding& finding) {
    if (evidence.report.from_totals) {
        if (finding.symptom == Symptom::growing_steps) name_late_functions(evidence, finding);
        return;
    }
    if (steps.excess() <= 0) return;
    const auto holds = [](const std::vector<TimeSteps::Span>& spans, double time) {
        const auto span = std::ranges::upper_bound(spans, time, {}, &TimeSteps::Span::to);
        return span != spans.end() && span->from <= time;
    };
    // All ranks add evidence if all slow down, and nothing but noise if only the culprit does.
    std::vector<std::vector<uint32_t>> witnesses{evidence.masters};
    if (finding.culprit != none) witnesses.push_back({finding.culprit});
    for (const std::vector<uint32_t>& locations : witnesses) {
        std::map<uint32_t, Estimate> estimates;
        const double share = finding.cost / steps.excess() / static_cast<double>(locations.size());
        const double slow_for_usual = steps.slow_for_usual();
        for (const uint32_t location : locations) {
            for_each_own_sample(evidence, location,
                                [&](const Sample& sample, uint32_t function, double time) {
                                    if (holds(steps.slow, time)) add(estimates[function], sample, share);
                                    if (holds(steps.usual, time))
                                        add(estimates[function], sample, -share * slow_for_usual);
                                });
        }
        name_functions(evidence.report, estimates, finding.cost, finding);
        if (!finding.functions.empty()) return;
    }
}

}  // namespace rankscope::report
