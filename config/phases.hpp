#pragma once

#include "config/table.hpp"

namespace rankscope::config {

// Which of a program's annotations become phases.
struct Phases {
    bool kokkos = true;
    bool nvtx = true;
    bool roctx = true;
    bool pcontrol = false;  // nothing tells whether its second argument is a name, or is there at all
};

void read(Table table, Phases& phases);

}  // namespace rankscope::config
