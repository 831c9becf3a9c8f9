#pragma once

#include "preload/shim/interface.hpp"

namespace rankscope::shim {

// Tells the user, and the archive if there will be one, that this process uses a runtime untraced.
[[gnu::format(printf, 2, 3)]] void leave_untraced(Runtime runtime, const char* reason_format, ...);

// `function` of the tracer's runtime library. Null, with a message, if that does not load.
void* find_in_tracer(const char* function);

}  // namespace rankscope::shim
