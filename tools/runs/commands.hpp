#pragma once

#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace rankscope::tools {

// run, recover and status. `verbatim` is the command line from its first "--", which `app` must not see:
// it would take the traced command's words for its own.
void add_run_commands(CLI::App& app, const std::vector<std::string>& verbatim);

}  // namespace rankscope::tools
