#pragma once

#include "config/formula.hpp"
#include "config/table.hpp"

namespace rankscope::config {

struct Counters {
    enum class Read { cheaper, user_space, system_call };

    std::optional<std::vector<Text>> events;  // unset: the defaults that this machine has
    std::vector<Formula> derived;
    std::vector<Text> presets;  // the user's own preset files
    Read read = Read::cheaper;
    double min_interval_us = 0;
    double budget_percent = 0.5;  // of a thread's time, for reading its groups
    std::optional<Text> sample_on{};
};

void read(Table table, Counters& counters);

}  // namespace rankscope::config
