#pragma once

#include <string>
#include <vector>

namespace rankscope::tools {

// Runs a command, and returns its status as a shell would. Signals that are meant to end the job go to the
// command, so that this process lives to recover the run.
int run_child(std::vector<std::string> command);

}  // namespace rankscope::tools
