// Points the exports at their targets, on the first call to any of them. There is no lock: threads that
// race here reach the same result, and a lock could deadlock with the dynamic linker's.

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>

#include "preload/shim/interface.hpp"
#include "preload/shim/launcher_rank.hpp"
#include "preload/shim/lookup.hpp"
#include "preload/shim/start.hpp"

namespace rankscope::shim {

struct Slot {
    void* target;
    const char* name;
};

#pragma GCC visibility push(hidden)
extern "C" Slot rankscope_mpi_slots[], rankscope_mpi_slots_end[];
extern "C" Slot rankscope_openmp_slots[], rankscope_openmp_slots_end[];
extern "C" char rankscope_unbound[];
#pragma GCC visibility pop

namespace {

// What a program gets that probes for a function by weak symbol, finds ours, and has no such runtime.
long absent_mpi() {
    return 16;  // an error code; MPI_ERR_OTHER in Open MPI
}
long absent_openmp() {
    return 0;
}

using Wrap = decltype(&rankscope_wrap_mpi);

struct Family {
    Slot* first;
    Slot* last;
    const char* signature;  // every true runtime has it, and the shim does not
    const char* wrap_name;
    long (*absent)();
    bool has_back_ends;
    bool bound;
};

Family mpi = {rankscope_mpi_slots,
              rankscope_mpi_slots_end,
              "PMPI_Initialized",
              "rankscope_wrap_mpi",
              absent_mpi,
              true,
              false};
Family openmp = {rankscope_openmp_slots,
                 rankscope_openmp_slots_end,
                 "omp_get_thread_num",
                 "rankscope_wrap_openmp",
                 absent_openmp,
                 false,
                 false};

Wrap load_wrappers(const Family& family, void* library) {
    char path[PATH_MAX];
    if (family.has_back_ends) {
        snprintf(path, sizeof path, "%s/for-%s", rankscope_shim.private_directory, soname(library));
    } else {
        snprintf(path, sizeof path, "%s/librankscope-runtime.so", rankscope_shim.private_directory);
    }
    if (void* wrappers = dlopen(path, RTLD_NOW | RTLD_LOCAL)) {
        return reinterpret_cast<Wrap>(dlsym(wrappers, family.wrap_name));
    }
    if (launcher_rank() > 0) return nullptr;
    if (family.has_back_ends && access(path, F_OK) != 0) {
        dprintf(STDERR_FILENO,
                "rankscope: no back end fits this MPI (%s), so the program runs untraced; "
                "build rankscope with this MPI's mpicc\n",
                soname(library));
    } else {
        dprintf(STDERR_FILENO, "rankscope: %s; the program runs untraced\n", dlerror());
    }
    return nullptr;
}

// All at once, so that no worker thread has to ask the dynamic linker while its master holds that lock,
// as it does when a library's constructor runs a parallel region.
void bind_all(Family& family, void* library) {
    const Wrap wrap = load_wrappers(family, library);
    for (Slot* slot = family.first; slot != family.last; ++slot) {
        void* next = dlsym(RTLD_NEXT, slot->name);
        if (next == nullptr) next = dlsym(library, slot->name);
        if (next == nullptr) continue;
        __atomic_store_n(&slot->target, wrap != nullptr ? wrap(slot->name, next, library) : next,
                         __ATOMIC_RELEASE);
    }
    __atomic_store_n(&family.bound, true, __ATOMIC_RELEASE);
}

void* bind(Slot& slot, const void* caller) {
    Family& family = &slot >= mpi.first && &slot < mpi.last ? mpi : openmp;
    if (!__atomic_load_n(&family.bound, __ATOMIC_ACQUIRE)) {
        if (void* library = library_at(find_next(family.signature, caller))) bind_all(family, library);
    }
    void* target = __atomic_load_n(&slot.target, __ATOMIC_ACQUIRE);
    if (target != rankscope_unbound) return target;

    // There is no true runtime, or not yet, but there may be a library of serial stand-ins.
    void* next = find_next(slot.name, caller);
    return next != nullptr ? next : reinterpret_cast<void*>(family.absent);
}

}  // namespace

extern "C" void* rankscope_bind(Slot* slot, const void* caller) {
    const int error = errno;
    start();
    void* target = bind(*slot, caller);
    dlerror();  // our failed look-ups are not the application's
    errno = error;
    return target;
}

}  // namespace rankscope::shim
