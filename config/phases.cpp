#include "config/phases.hpp"

namespace rankscope::config {

void read(Table table, Phases& phases) {
    assign(phases.kokkos, table.boolean("kokkos"));
    assign(phases.nvtx, table.boolean("nvtx"));
    assign(phases.roctx, table.boolean("roctx"));
    assign(phases.pcontrol, table.boolean("pcontrol"));
}

}  // namespace rankscope::config
