#pragma once

#include "writers/journal/counter_recipe.hpp"
#include "writers/sampling/sample_log.hpp"

namespace rankscope::sampling {

using journal::CounterRecipe;

// The counters of a thread that has no location, and so reads none itself.
class ThreadCounts {
public:
    ThreadCounts(const std::vector<CounterRecipe>& recipes, pid_t thread)
        : recipes_(recipes), thread_(thread) {}

    // Opens the hardware's events, or the others. Their counts are scaled to cover the CPU time that they
    // have missed.
    void open(bool hardware, uint64_t missed_ns);
    void count_switch() { ++switches_; }
    // Adds what is new since the last time.
    void read(SampleLog& log);

private:
    struct Event {
        const CounterRecipe* recipe;
        journal::File file;
        uint64_t missed_ns;
        double logged = 0;
    };

    const std::vector<CounterRecipe>& recipes_;
    pid_t thread_;
    std::vector<Event> events_;
    uint64_t switches_ = 0;
};

}  // namespace rankscope::sampling
