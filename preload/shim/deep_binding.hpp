#pragma once

#include "preload/shim/interface.hpp"

namespace rankscope::shim {

// Finds a library whose calls go straight to the runtime, as they do if it was opened with RTLD_DEEPBIND.
// `path` has room for PATH_MAX bytes.
bool find_deeply_bound(Runtime runtime, char* path);

}  // namespace rankscope::shim
