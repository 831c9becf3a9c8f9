#include "config/mpi.hpp"

namespace rankscope::config {

void read(Table, Mpi&) {}

}  // namespace rankscope::config
