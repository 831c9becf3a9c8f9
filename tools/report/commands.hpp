#pragma once

#include <memory>
#include <string>

namespace CLI {
class App;
}

namespace rankscope::tools {

// Where to read an archive. A temporary one lasts as long as its `keeper`.
struct Prepared {
    std::string path;
    std::shared_ptr<void> keeper;
};
// `scratch` is for a temporary archive, and may be empty.
using Prepare = Prepared (*)(const std::string& directory, const std::string& scratch);

// Adds the commands that read archives. `prepare` is called on each directory before it is opened.
void add_report_commands(CLI::App& app, Prepare prepare);

// The default text report, on stdout.
void print_report(const std::string& directory);

}  // namespace rankscope::tools
