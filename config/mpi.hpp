#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct Mpi {};

void read(Table table, Mpi& mpi);

}  // namespace rankscope::config
