#pragma once

#include "preload/clock/clock.hpp"
#include "writers/journal/definitions.hpp"

namespace rankscope {

// Its first 16 KiB, or no words if it cannot be read. `process` is a number, or "self".
std::vector<std::string> command_line(const std::string& process);

// The facts about this process and its host that the system can give.
journal::ProcessDefinition describe_process(const Clock& clock);

}  // namespace rankscope
