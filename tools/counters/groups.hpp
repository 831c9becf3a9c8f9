#pragma once

#include "preload/counters/counter_set.hpp"

namespace rankscope::tools {

// Prints the groups that the kernel accepts for the config's events, and the pairs that never share one.
void show_groups(const config::Counters& config);

// A sentence for each formula whose events are in groups that take turns.
std::vector<std::string> split_formulas(const counters::CounterSet& set, const config::Counters& config);

}  // namespace rankscope::tools
