#pragma once

#include "tools/report/archive/definitions.hpp"

namespace rankscope::report {

// `path` is an anchor file, or a directory that holds one.
Definitions read_definitions(const std::string& path);

}  // namespace rankscope::report
