#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct OpenMp {};

void read(Table table, OpenMp& openmp);

}  // namespace rankscope::config
