#pragma once

#include "writers/journal/run_directory.hpp"

namespace rankscope::tools {

// Throws if `directory` holds no run.
journal::RunDirectory existing_run(const std::string& directory);

// `rankscope recover`. Under a launcher, the ranks share the work.
void recover(const std::string& directory);

// For commands that read an archive: recovers a dead run if that has not been done, and refuses a live one.
// Other tracers' archives are left alone.
void recover_if_needed(const std::string& directory);

}  // namespace rankscope::tools
