#pragma once

#include <CLI/CLI.hpp>

#include "config/path.hpp"

namespace rankscope::tools {

// For an option whose value is a path. No shell expands the ~ of -o=~/x, and CLI11 leaves its = in place.
inline CLI::Option* as_path(CLI::Option* option) {
    return option->transform([option](std::string text) {
        if (!option->get_snames().empty() && text.starts_with('=')) text.erase(0, 1);
        return config::expand_path({text, option->get_name()}, config::Source::shell);
    });
}

}  // namespace rankscope::tools
