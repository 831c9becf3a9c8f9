#pragma once

#include "config/formula.hpp"
#include "preload/counters/event_names.hpp"

namespace rankscope::counters {

// What the name of a set, or of a formula in a preset file, stands for on one CPU.
struct Set {
    struct Metric {
        config::Formula formula;
        std::vector<config::Text> events;  // with those of the formulas that it builds on
        std::string description;
        std::string source;
        std::string caveat;
        bool optional;
    };

    std::vector<Metric> metrics;       // each after those that it builds on
    std::vector<config::Text> events;  // those that it lists by themselves
    bool ran_on_hardware = true;
};

// Nothing if `name` is no set or formula for the CPU of `names`. Throws config::Error.
std::optional<Set> find_set(EventNames& names, const std::string& name);

}  // namespace rankscope::counters
