#pragma once

#include "tools/report/model/definitions.hpp"

namespace rankscope::report {

// `path` is an anchor file, or a directory that holds one.
Definitions read_definitions(const std::string& path);

// Names the code that had no lines when the run ended, from debug files with the same build-id. They are
// sought in `directories`, and wherever libdw and the debuginfod settings say.
void add_late_symbols(Definitions& definitions, const std::vector<std::string>& directories);

}  // namespace rankscope::report
