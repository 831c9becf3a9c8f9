#include "tools/counters/verify.hpp"

#include <cmath>
#include <cstdio>

#include "preload/counters/definitions.hpp"
#include "preload/counters/thread_counters.hpp"
#include "tools/counters/flop_loops.hpp"
#include "tools/counters/known_loops.hpp"

namespace rankscope::tools {
namespace {

using Read = config::Counters::Read;

struct Experiment {
    const char* event;
    void (*work)(uint64_t);
    uint64_t amount;
    double count_per_amount;
    double tolerance;
    std::string loop{};  // where there are several for the event
};

constexpr uint64_t rounds = 10'000'000;

std::vector<Experiment> all_experiments() {
    std::vector<Experiment> all = {
        {"instructions:u", counted_loop, rounds, 3, 0.001},
        {"branches:u", counted_loop, rounds, 1, 0.001},
        {"retired-branches:u", counted_loop, rounds, 1, 0.001},
        {"page-faults", cause_faults, 1000, 1, 0.02},
        {"context-switches", cause_switches, 200, 1, 0.02},
        // The scheduler's CPU time leaves out what a hypervisor steals, and task-clock does not.
        {"task-clock", spin, 50'000'000, 1, 0.1},
    };
    // Each width, precision and kind of instruction has a weight or a mask of its own, which may be wrong
    // alone.
    for (const char* event : {"flops:u", "flops-double:u", "flops-single:u"}) {
        for (const FlopLoop& loop : flop_loops()) {
            if (std::string_view(event).starts_with(loop.is_double ? "flops-single" : "flops-double"))
                continue;
            all.push_back({event, loop.run, rounds / 500, loop.flops_per_round, 0.01, loop.name});
        }
    }
    return all;
}

double measure(const counters::CounterSet& set, const Experiment& experiment) {
    counters::ThreadCounters counters(set);
    const auto slot =
        static_cast<size_t>(std::ranges::find(counters.members(), 0) - counters.members().begin());
    if (slot == counters.members().size()) throw std::runtime_error(counters.shortfall());
    const auto value = [&] {
        counters.skip_interval();
        const uint64_t now = set.clock().now();
        const auto recorded = static_cast<double>(counters.read(now)[slot]);
        const double ns_per_tick = set.definitions()[0].ns_per_tick;
        return ns_per_tick > 0 ? static_cast<double>(now) * ns_per_tick - recorded : recorded;
    };
    const double before = value();
    experiment.work(experiment.amount);
    return value() - before;
}

bool run(const counters::CounterSet& set, const Experiment& experiment) {
    const double expected = static_cast<double>(experiment.amount) * experiment.count_per_amount;
    const auto is_right = [&](double counted) {
        return std::abs(counted / expected - 1) <= experiment.tolerance;
    };
    // A busy machine can spoil one try, while a counter that is wrong is wrong each time.
    double counted = measure(set, experiment);
    for (int retry = 0; retry < 2 && !is_right(counted); ++retry) counted = measure(set, experiment);
    std::printf("%-20s %-22s %-20s %10.0f %10.0f %+8.3f%%  %s\n", experiment.event,
                way_of_reading(set.events()[0], set.groups()).c_str(), experiment.loop.c_str(), expected,
                counted, 100 * (counted / expected - 1), is_right(counted) ? "ok" : "WRONG");
    return is_right(counted);
}

}  // namespace

bool verify_counters(const config::Counters& config) {
    const Clock clock;
    std::printf("%-20s %-22s %-20s %10s %10s %9s\n", "Event", "Read by", "Loop", "Expected", "Counted",
                "Error");
    bool any = false;
    bool right = true;
    std::string_view unavailable;
    for (const Experiment& experiment : all_experiments()) {
        if (experiment.event == unavailable) continue;
        if (experiment.work == counted_loop && !has_counted_loop) continue;
        for (const Read read : {Read::system_call, Read::user_space}) {
            const counters::CounterSet set({{{{experiment.event, "verify"}}}, {}, config.presets, read},
                                           clock);
            if (!set.events()[0].available()) {
                std::printf("%-20s unavailable: %s\n", experiment.event,
                            set.events()[0].unavailable_because.c_str());
                unavailable = experiment.event;
                break;
            }
            if (read == Read::user_space && (set.groups().empty() || !set.groups()[0].in_user_space)) break;
            right &= run(set, experiment);
            any = true;
        }
    }
    return any && right;
}

}  // namespace rankscope::tools
