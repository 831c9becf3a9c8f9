#include "config/openmp.hpp"

namespace rankscope::config {

void read(Table, OpenMp&) {}

}  // namespace rankscope::config
