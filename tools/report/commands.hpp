#pragma once

#include <functional>
#include <string>

namespace CLI {
class App;
}

namespace rankscope::tools {

// Adds the commands that read archives. `prepare` is called on each directory before it is opened.
void add_report_commands(CLI::App& app, std::function<void(const std::string& directory)> prepare);

// The default text report, on stdout.
void print_report(const std::string& directory);

}  // namespace rankscope::tools
