#pragma once

#include <optional>
#include <string>
#include <vector>

namespace rankscope::tools {

struct RunOptions {
    std::string config;
    std::string output;
    std::optional<std::vector<std::string>> events;
    std::vector<std::string> settings;
    bool no_report = false;
    std::vector<std::string> command;
};

// Returns the command's exit status.
int run(const RunOptions& options);

}  // namespace rankscope::tools
