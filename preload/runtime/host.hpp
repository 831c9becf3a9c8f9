#pragma once

#include "preload/clock/clock.hpp"
#include "writers/journal/definitions.hpp"

namespace rankscope {

// The facts about this process and its host that the system can give.
journal::ProcessDefinition describe_process(const Clock& clock);

// The CPUs that the calling thread may run on.
std::vector<uint32_t> allowed_cpus();

}  // namespace rankscope
