#pragma once

namespace CLI {
class App;
}

namespace rankscope::tools {

// Adds `events`, `ceilings` and `check`.
void add_counter_commands(CLI::App& app);

}  // namespace rankscope::tools
