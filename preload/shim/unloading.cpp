// Another library may later be loaded at the address of one that is closed.

#include <dlfcn.h>

#include "preload/shim/interface.hpp"
#include "preload/shim/lookup.hpp"

extern "C" [[gnu::visibility("default")]] int dlclose(void* library) noexcept {
    static void* known = nullptr;
    void* real = rankscope::shim::next_of_libc(known, "dlclose");

    const int result = reinterpret_cast<decltype(&dlclose)>(real)(library);
    __atomic_fetch_add(&rankscope_shim.libraries_closed, 1, __ATOMIC_RELAXED);
    return result;
}
