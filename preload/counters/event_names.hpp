#pragma once

#include "preload/counters/event.hpp"

namespace rankscope::counters {

// Encodes a name without asking the kernel whether it can count it. Throws BadName.
Event resolve(const std::string& name);

}  // namespace rankscope::counters
