// Leads each MPI call to the back end for the program's MPI.

#include "preload/shim/mpi.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>

#include "preload/shim/absent.hpp"
#include "preload/shim/interface.hpp"
#include "preload/shim/lookup.hpp"
#include "preload/shim/mpi_abi.hpp"
#include "preload/shim/untraced.hpp"

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
extern "C" Slot rankscope_mpi_slots[], rankscope_mpi_slots_end[];
#pragma GCC visibility pop

namespace {

// What a program gets that probes for a function by weak symbol, finds ours, and has no MPI.
long absent_mpi() {
    return 16;  // an error code; MPI_ERR_OTHER in Open MPI
}

decltype(&rankscope_wrap_mpi) load_back_end(void* library) {
    const MpiAbi abi = abi_of(library);
    if (abi.name == nullptr) {
        leave_untraced(Runtime::mpi, "no back end fits this MPI (%s), which has %s", soname(library),
                       abi.description);
        return nullptr;
    }
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/for-%s.so", rankscope_shim.private_directory, abi.name);
    if (access(path, F_OK) != 0) {
        leave_untraced(Runtime::mpi,
                       "no back end fits this MPI (%s); build rankscope with an MPI that has %s",
                       soname(library), abi.description);
        return nullptr;
    }
    void* back_end = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    void* attach = back_end != nullptr ? dlsym(back_end, "rankscope_attach_mpi") : nullptr;
    if (attach == nullptr) {
        leave_untraced(Runtime::mpi, "its back end does not load: %s", dlerror());
        return nullptr;
    }
    if (const char* lacking = reinterpret_cast<decltype(&rankscope_attach_mpi)>(attach)(library)) {
        leave_untraced(Runtime::mpi, "this MPI (%s) lacks %s", soname(library), lacking);
        return nullptr;
    }
    return reinterpret_cast<decltype(&rankscope_wrap_mpi)>(dlsym(back_end, "rankscope_wrap_mpi"));
}

// The MPI that the exports lead to, once one of them has been called.
void* bound_library;

void* next_of(const char* name, void* library) {
    void* next = dlsym(RTLD_NEXT, name);
    return next != nullptr ? next : dlsym(library, name);
}

// All at once, so that no worker thread has to ask the dynamic linker while its master holds that lock,
// as it does when a library's constructor runs a parallel region.
void bind_all_mpi(void* library) {
    const auto wrap = load_back_end(library);
    for (Slot* slot = rankscope_mpi_slots; slot != rankscope_mpi_slots_end; ++slot) {
        void* next = next_of(slot->name, library);
        if (next != nullptr) slot->point_at(wrap != nullptr ? wrap(slot->name, next) : next);
    }
}

}  // namespace

bool is_mpi(const Slot& slot) {
    return &slot >= rankscope_mpi_slots && &slot < rankscope_mpi_slots_end;
}

bool is_mpi_export(const char* name) {
    return strncmp(name, "MPI_", 4) == 0 &&
           std::any_of(rankscope_mpi_slots, rankscope_mpi_slots_end,
                       [&](const Slot& slot) { return strcmp(slot.name, name) == 0; });
}

void* bind_mpi(Slot& slot, const void* caller) {
    if (__atomic_load_n(&bound_library, __ATOMIC_ACQUIRE) == nullptr) {
        if (void* library = library_at(find_next(mpi_signature, caller))) {
            withdraw_absent({rankscope_mpi_slots, rankscope_mpi_slots_end}, library);
            bind_all_mpi(library);
            __atomic_store_n(&bound_library, library, __ATOMIC_RELEASE);
        }
    }
    return target_or_stand_in(slot, caller, absent_mpi);
}

void* export_leading_to(const char* name, const void* function) {
    void* ours = dlsym(library_at(&rankscope_shim), name);
    if (!is_ours(ours)) return nullptr;
    void* library = __atomic_load_n(&bound_library, __ATOMIC_ACQUIRE);
    if (library == nullptr) library = library_at(find_next(mpi_signature, function));
    return library != nullptr && next_of(name, library) == function ? ours : nullptr;
}

void look_for_linked_mpi() {
    if (dlsym(RTLD_NEXT, mpi_signature) != nullptr)
        withdraw_absent({rankscope_mpi_slots, rankscope_mpi_slots_end}, RTLD_NEXT);
    dlerror();
}

}  // namespace rankscope::shim
