#pragma once

namespace rankscope::shim {

// The definition of `name` that code at `caller` would get without the shim, or null. It is found even
// in a library that was opened RTLD_LOCAL.
void* find_next(const char* name, const void* caller);

// A handle for the library that holds `address`, which then stays loaded.
void* library_at(const void* address);

const char* soname(void* library);

}  // namespace rankscope::shim
