// Points the exports at their targets, on the first call to any of them. There is no lock: threads that
// race here reach the same result, and a lock could deadlock with the dynamic linker's.

#include "preload/shim/bind.hpp"

#include <dlfcn.h>

#include <cerrno>

#include "preload/shim/lookup.hpp"
#include "preload/shim/mpi.hpp"
#include "preload/shim/openmp.hpp"
#include "preload/shim/own_handle.hpp"
#include "preload/shim/phases.hpp"
#include "preload/shim/start.hpp"

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
extern "C" char rankscope_unbound[];
extern "C" Slot rankscope_dlsym_slot;
#pragma GCC visibility pop

void* target_or_stand_in(Slot& slot, const void* caller, long (*absent)()) {
    void* target = __atomic_load_n(&slot.target, __ATOMIC_ACQUIRE);
    if (target != rankscope_unbound) return target;
    void* next = find_next(slot.name, caller);
    return next != nullptr ? next : reinterpret_cast<void*>(absent);
}

extern "C" void* rankscope_bind(Slot* slot, const void* caller, const void* first_argument) {
    // Sanitizers call it before libc is ready for more.
    if (slot == &rankscope_dlsym_slot) return bind_dlsym(caller, first_argument);
    const int error = errno;
    start();
    void* target = is_mpi(*slot)          ? bind_mpi(*slot, caller)
                   : is_for_phases(*slot) ? bind_phases(*slot, caller)
                                          : bind_openmp(*slot, caller, first_argument);
    dlerror();  // our failed look-ups are not the application's
    errno = error;
    return target;
}

}  // namespace rankscope::shim
