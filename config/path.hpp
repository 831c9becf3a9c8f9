#pragma once

#include <filesystem>
#include <string>

#include "config/table.hpp"

namespace rankscope::config {

// An option or a variable has usually been through a shell, so a $ in it may well be part of a name.
enum class Source { file, shell };

// Expands ~ and ~USER at the start of a path, and $NAME, ${NAME} and ${NAME:-DEFAULT} anywhere. \$ is a $.
// Throws Error for an unknown user or a variable that is not set.
//
// From a shell, the name of what exists (from `base`) is left alone, and so is a $NAME that is not set,
// unless the path starts with it.
std::string expand_path(const Text& path, Source source, const std::filesystem::path& base = ".");

// The text that expands to `path`.
std::string escape_path(const std::string& path);

}  // namespace rankscope::config
