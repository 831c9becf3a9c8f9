#pragma once

#include "config/config.hpp"
#include "tools/counters/groups.hpp"

namespace rankscope::tools {

// Counts as a run would, and prints what won't work, and why. False if there is any such thing.
bool check_config(const config::Config& config);

}  // namespace rankscope::tools
