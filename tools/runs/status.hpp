#pragma once

#include <string>

namespace rankscope::tools {

// `rankscope status`. It changes nothing, and takes no lock.
void print_status(const std::string& directory);

}  // namespace rankscope::tools
