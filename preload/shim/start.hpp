#pragma once

namespace rankscope::shim {

// Fills in `rankscope_shim`, once.
void start();

}  // namespace rankscope::shim
