#include "tools/counters/verify.hpp"

#include <cmath>
#include <cstdio>

#include "preload/counters/definitions.hpp"
#include "preload/counters/thread_counters.hpp"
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
};

constexpr uint64_t rounds = 10'000'000;
constexpr Experiment experiments[] = {
    {"instructions:u", counted_loop, rounds, 3, 0.001},
    {"branches:u", counted_loop, rounds, 1, 0.001},
    {"retired-branches:u", counted_loop, rounds, 1, 0.001},
    {"flops:u", counted_loop, rounds, 1, 0.01},
    {"flops-double:u", counted_loop, rounds, 1, 0.01},
    {"page-faults", cause_faults, 1000, 1, 0.02},
    {"context-switches", cause_switches, 200, 1, 0.02},
    // The scheduler's CPU time leaves out what a hypervisor steals, and task-clock does not.
    {"task-clock", spin, 50'000'000, 1, 0.1},
};

double measure(const counters::CounterSet& set, const Experiment& experiment) {
    counters::ThreadCounters counters(set);
    if (counters.members().empty()) throw std::runtime_error(counters.shortfall());
    const auto value = [&] {
        const uint64_t now = set.clock().now();
        const auto recorded = static_cast<double>(counters.read(now)[0]);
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
    std::printf("%-20s %-22s %10.0f %10.0f %+8.3f%%  %s\n", experiment.event,
                way_of_reading(set.events()[0], set.groups()).c_str(), expected, counted,
                100 * (counted / expected - 1), is_right(counted) ? "ok" : "WRONG");
    return is_right(counted);
}

}  // namespace

bool verify_counters(const config::Counters& config) {
    const Clock clock;
    std::printf("%-20s %-22s %10s %10s %9s\n", "Event", "Read by", "Expected", "Counted", "Error");
    bool any = false;
    bool right = true;
    for (const Experiment& experiment : experiments) {
        if (experiment.work == counted_loop && !has_counted_loop) continue;
        for (const Read read : {Read::system_call, Read::user_space}) {
            const counters::CounterSet set({{{{experiment.event, "verify"}}}, {}, config.presets, read},
                                           clock);
            if (!set.events()[0].available()) {
                std::printf("%-20s unavailable: %s\n", experiment.event,
                            set.events()[0].unavailable_because.c_str());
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
