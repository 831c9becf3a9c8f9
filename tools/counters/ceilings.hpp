#pragma once

#include <string>

namespace rankscope::tools {

// Measures what one thread and what all allowed CPUs can do, prints it, and writes it to the ceilings file in
// `directory`. Throws std::runtime_error.
void measure_ceilings(const std::string& directory);

}  // namespace rankscope::tools
