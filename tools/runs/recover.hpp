#pragma once

#include "tools/report/commands.hpp"
#include "writers/run/run_directory.hpp"

namespace rankscope::tools {

// Throws if `directory` holds no run.
journal::RunDirectory existing_run(const std::string& directory);

// `rankscope recover`. Under a launcher, the ranks share the work.
void recover(const std::string& directory, const std::vector<std::string>& others);

// For commands that read an archive: recovers a dead run if that has not been done, and refuses a live one.
// A run that may not be changed is recovered in a temporary directory. Other tracers' archives are left
// alone.
Prepared recover_if_needed(const std::string& directory, const std::string& scratch);

// By this process alone, even under a launcher.
void recover_alone_if_needed(const journal::RunDirectory& run);

}  // namespace rankscope::tools
