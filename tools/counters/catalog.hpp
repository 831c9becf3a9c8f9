#pragma once

#include "config/counters.hpp"

namespace rankscope::tools {

// Prints the events that have all `words` in their name or description. False if there is none.
bool list_events(const config::Counters& config, const std::vector<std::string>& words, bool unavailable_too);

// Prints the meaning of the config's events. With another `cpu`, the kernel is not asked.
void explain_events(const config::Counters& config, const std::string& cpu);

}  // namespace rankscope::tools
