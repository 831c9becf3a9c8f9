#pragma once

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// Names the code that had no lines when the run ended, from debug files with the same build-id. They are
// sought in `directories`, and wherever libdw and the debuginfod settings say.
void add_late_symbols(Definitions& definitions, const std::vector<std::string>& directories);

}  // namespace rankscope::report
