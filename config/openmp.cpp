#include "config/openmp.hpp"

namespace rankscope::config {

void read(Table table, OpenMp& openmp) {
    assign(openmp.detail, table.choice("detail", {"regions", "full"}));
}

}  // namespace rankscope::config
