#pragma once

#include "tools/report/archive/reader.hpp"

namespace rankscope::report {

void read_global_definitions(const Reader& reader, Definitions& definitions);

}  // namespace rankscope::report
