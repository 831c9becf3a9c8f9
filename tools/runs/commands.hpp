#pragma once

#include <string>

namespace CLI {
class App;
}

namespace rankscope::tools {

// run, recover and status.
void add_run_commands(CLI::App& app);

}  // namespace rankscope::tools
