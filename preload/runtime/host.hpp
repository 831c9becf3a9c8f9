#pragma once

#include "writers/clock/clock.hpp"
#include "writers/journal/definitions.hpp"

namespace rankscope {

// The facts about this process and its host that the system can give.
journal::ProcessDefinition describe_process(const Clock& clock);

}  // namespace rankscope
