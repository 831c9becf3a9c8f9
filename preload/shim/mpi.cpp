// Leads each MPI call to the back end for the program's MPI.

#include "preload/shim/mpi.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

#include "preload/shim/absent.hpp"
#include "preload/shim/interface.hpp"
#include "preload/shim/lookup.hpp"
#include "preload/shim/say.hpp"

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
extern "C" Slot rankscope_mpi_slots[], rankscope_mpi_slots_end[];
#pragma GCC visibility pop

namespace {

// Every true MPI has this function, and the shim does not.
constexpr const char* signature = "PMPI_Initialized";

// What a program gets that probes for a function by weak symbol, finds ours, and has no MPI.
long absent_mpi() {
    return 16;  // an error code; MPI_ERR_OTHER in Open MPI
}

decltype(&rankscope_wrap_mpi) load_back_end(void* library) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/for-%s", rankscope_shim.private_directory, soname(library));
    if (access(path, F_OK) == 0) {
        return reinterpret_cast<decltype(&rankscope_wrap_mpi)>(load_wrappers(path, "rankscope_wrap_mpi"));
    }
    say_on_rank_0(
        "no back end fits this MPI (%s), so the program runs untraced; build rankscope with this MPI's mpicc",
        soname(library));
    return nullptr;
}

// All at once, so that no worker thread has to ask the dynamic linker while its master holds that lock,
// as it does when a library's constructor runs a parallel region.
void bind_all_mpi(void* library) {
    const auto wrap = load_back_end(library);
    for (Slot* slot = rankscope_mpi_slots; slot != rankscope_mpi_slots_end; ++slot) {
        void* next = dlsym(RTLD_NEXT, slot->name);
        if (next == nullptr) next = dlsym(library, slot->name);
        if (next != nullptr) slot->point_at(wrap != nullptr ? wrap(slot->name, next, library) : next);
    }
}

}  // namespace

bool is_mpi(const Slot& slot) {
    return &slot >= rankscope_mpi_slots && &slot < rankscope_mpi_slots_end;
}

void* bind_mpi(Slot& slot, const void* caller) {
    static bool bound = false;
    if (!__atomic_load_n(&bound, __ATOMIC_ACQUIRE)) {
        if (void* library = library_at(find_next(signature, caller))) {
            withdraw_absent({rankscope_mpi_slots, rankscope_mpi_slots_end}, library);
            bind_all_mpi(library);
            __atomic_store_n(&bound, true, __ATOMIC_RELEASE);
        }
    }
    return target_or_stand_in(slot, caller, absent_mpi);
}

void look_for_linked_mpi() {
    if (dlsym(RTLD_NEXT, signature) != nullptr)
        withdraw_absent({rankscope_mpi_slots, rankscope_mpi_slots_end}, RTLD_NEXT);
    dlerror();
}

}  // namespace rankscope::shim
