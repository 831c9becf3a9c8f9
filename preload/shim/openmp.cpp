// Leads each OpenMP call to the runtime that it would have reached without the shim.
//
// A runtime that the program is linked to serves all callers, and the exports are bound to it. Otherwise
// each library's imports are pointed at its own runtime: see openmp_routes.cpp.

#include "preload/shim/openmp.hpp"

#include <dlfcn.h>

#include "preload/shim/lookup.hpp"
#include "preload/shim/openmp_routes.hpp"
#include "preload/shim/openmp_wrappers.hpp"

namespace rankscope::shim {

namespace {

void* linked_runtime;  // the address of its `openmp_signature`

long absent_openmp() {
    return 0;
}

void bind_exports(void* library) {
    const auto wrap = needs_wrappers(library) ? wrapper_maker() : nullptr;
    // All are made before the first is used: a worker must not come here while its master is in dlopen.
    void* targets[slot_count];
    for (size_t index = 0; index < slot_count; ++index) {
        const char* name = rankscope_openmp_slots[index].name;
        void* next = dlsym(RTLD_NEXT, name);
        targets[index] = wrap != nullptr && next != nullptr ? wrap(name, next, library, 0) : next;
    }
    for (size_t index = 0; index < slot_count; ++index) {
        if (targets[index] != nullptr) rankscope_openmp_slots[index].point_at(targets[index]);
    }
}

}  // namespace

void look_for_linked_openmp() {
    linked_runtime = dlsym(RTLD_NEXT, openmp_signature);
    dlerror();
}

void* bind_openmp(Slot& slot, const void* caller, const void* first_argument) {
    static bool bound = false;
    if (linked_runtime == nullptr) {
        if (void* target = route_all_libraries(slot, caller, first_argument)) return target;
    } else if (!__atomic_load_n(&bound, __ATOMIC_ACQUIRE)) {
        bind_exports(library_at(linked_runtime));
        __atomic_store_n(&bound, true, __ATOMIC_RELEASE);
    }
    return target_or_stand_in(slot, caller, absent_openmp);
}

}  // namespace rankscope::shim
