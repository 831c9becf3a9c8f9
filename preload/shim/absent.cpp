// Programs that run on several versions of MPI probe for the newer functions, by weak symbol or dlsym.
//
// Which functions exist is known only at run time, so the shim edits its own symbol table then. An IFUNC
// would be called before the shim is relocated, and a hidden version would let dlsym pass the tracer by.

#include "preload/shim/absent.hpp"

#include <dlfcn.h>

#include <algorithm>

#include "preload/shim/imports.hpp"

namespace rankscope::shim {
namespace {

constexpr size_t mpi_export_count = 0
#define FUNCTION(...) +2  // NOLINT(bugprone-macro-parentheses)
#include "config/functions/mpi.def"
#undef FUNCTION
    ;

struct Export {
    void* address;
    ElfW(Sym) * symbol;
};

// Empty if the function exists, or if a search would not end at the shim.
Export if_absent(const char* name, void* library) {
    if (dlsym(RTLD_NEXT, name) != nullptr || dlsym(library, name) != nullptr) return {};
    void* address = dlsym(RTLD_DEFAULT, name);
    Dl_info info;
    void* symbol = nullptr;
    if (!is_ours(address) || dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) == 0) return {};
    return {address, static_cast<ElfW(Sym)*>(symbol)};
}

// A symbol without a name matches no search.
void erase_names(std::span<const Export> exports) {
    LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
        const Imports shim(library);
        if (!shim.holds(exports.front().address)) return;
        const auto [first, last] = std::ranges::minmax(exports, {}, &Export::symbol);
        shim.while_writable(&first.symbol->st_name, &last.symbol->st_name, [&] {
            for (const Export& each : exports) __atomic_store_n(&each.symbol->st_name, 0, __ATOMIC_RELEASE);
        });
    });
}

void clear_weak_references(std::span<const Export> exports) {
    LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
        const Imports imports(library);
        imports.each_weak_address([&](void** word) {
            const auto is_target = [&](const Export& each) { return each.address == *word; };
            if (std::ranges::any_of(exports, is_target)) imports.overwrite(word, nullptr);
        });
    });
}

}  // namespace

void withdraw_absent(std::span<const Slot> slots, void* library) {
    static bool done = false;
    if (__atomic_exchange_n(&done, true, __ATOMIC_RELAXED)) return;

    static Export absent[mpi_export_count];
    size_t count = 0;
    for (const Slot& slot : slots) {
        if (const Export found = if_absent(slot.name, library); found.symbol != nullptr)
            absent[count++] = found;
    }
    if (count == 0) return;
    erase_names({absent, count});
    // This waits for any library that another thread is still relocating. Later ones cannot find the names.
    static_cast<void>(dlsym(RTLD_NEXT, "dlsym"));
    clear_weak_references({absent, count});
}

}  // namespace rankscope::shim
