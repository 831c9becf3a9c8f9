#pragma once

#include "config/counters.hpp"
#include "preload/counters/plan.hpp"

namespace rankscope::counters {

// Decides which groups are read in user space. It times both ways, since rdpmc traps in some virtual machines
// and is then the dearer one. Gives a warning if the wish cannot be met.
std::optional<std::string> choose_readings(std::vector<PlannedGroup>& groups, config::Counters::Read wish);

}  // namespace rankscope::counters
