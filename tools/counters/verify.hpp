#pragma once

#include "config/counters.hpp"

namespace rankscope::tools {

// Runs loops of known count under the tracer's own counter code, and prints what it made of them.
// False if a count is wrong, or if nothing could be counted.
bool verify_counters(const config::Counters& config);

}  // namespace rankscope::tools
