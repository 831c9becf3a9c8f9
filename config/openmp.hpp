#pragma once

#include "config/table.hpp"

namespace rankscope::config {

struct OpenMp {
    // `regions` leaves out tasks, critical and ordered sections, and locks.
    enum class Detail { regions, full };

    Detail detail = Detail::full;
};

void read(Table table, OpenMp& openmp);

}  // namespace rankscope::config
