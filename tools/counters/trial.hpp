#pragma once

#include "config/config.hpp"

namespace rankscope::tools {

// Prints the groups that the kernel accepts for the config's events, and the pairs that never share one.
void show_groups(const config::Counters& config);

// Counts as a run would, and prints what won't work, and why. False if there is any such thing.
bool check_config(const config::Config& config);

}  // namespace rankscope::tools
