// Another library may later be loaded at the address of one that is closed.

#include <dlfcn.h>

#include "preload/shim/interface.hpp"

extern "C" [[gnu::visibility("default")]] int dlclose(void* library) noexcept {
    static void* next = nullptr;
    void* real = __atomic_load_n(&next, __ATOMIC_RELAXED);
    if (real == nullptr) __atomic_store_n(&next, real = dlsym(RTLD_NEXT, "dlclose"), __ATOMIC_RELAXED);

    if (const auto tell = __atomic_load_n(&rankscope_shim.before_unloading, __ATOMIC_ACQUIRE)) tell();
    const int result = reinterpret_cast<decltype(&dlclose)>(real)(library);
    __atomic_fetch_add(&rankscope_shim.libraries_closed, 1, __ATOMIC_RELAXED);
    return result;
}
