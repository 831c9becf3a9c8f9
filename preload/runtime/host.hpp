#pragma once

#include "preload/clock/clock.hpp"
#include "writers/journal/definitions.hpp"

namespace rankscope {

// Splits the start of a file. One that cannot be opened has no pieces.
std::vector<std::string> first_pieces(const std::string& path, char separator, size_t most_bytes);

// The facts about this process and its host that the system can give.
journal::ProcessDefinition describe_process(const Clock& clock);

// The CPUs that a thread may run on; by default, the calling one.
std::vector<uint32_t> allowed_cpus(pid_t thread = 0);

}  // namespace rankscope
