#pragma once

namespace rankscope::shim {

// What a call of dlsym from `caller` must jump to.
void* bind_dlsym(const void* caller, const void* handle);

}  // namespace rankscope::shim
