#pragma once

#include <filesystem>

#include "tools/report/timeline/analysis.hpp"

namespace rankscope::report {

// Writes the samples as a new OTF2 archive, in which the functions of each stack are regions. OTF2 allows no
// samples beside Enter and Leave, so the run's own archive cannot show them.
void write_stack_archive(const Analysis& analysis, const std::filesystem::path& directory);

}  // namespace rankscope::report
