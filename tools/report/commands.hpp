#pragma once

#include <string>

namespace CLI {
class App;
}

namespace rankscope::tools {

using Prepare = void (*)(const std::string& directory);

// Adds the commands that read archives. `prepare` is called on each directory before it is opened.
void add_report_commands(CLI::App& app, Prepare prepare);

// The default text report, on stdout.
void print_report(const std::string& directory);

}  // namespace rankscope::tools
