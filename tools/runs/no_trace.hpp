#pragma once

#include <string>
#include <vector>

namespace rankscope::tools {

// The likeliest reason why a command left no run, from the programs that it names.
std::string why_no_trace(const std::vector<std::string>& command, int status);

}  // namespace rankscope::tools
