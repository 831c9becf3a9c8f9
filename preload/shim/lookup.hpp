#pragma once

#include <dlfcn.h>
#include <link.h>

#include <climits>
#include <span>

namespace rankscope::shim {

// Goes through the loaded libraries one at a time, since dlopen must not be called from inside
// dl_iterate_phdr. Index 0 is the program.
class LoadedLibrary {
public:
    bool fetch(int index);

    // Meanwhile no library goes away, and no other thread is in here. `visit` must not call dlopen or dlsym.
    template <typename Visit>
    static void each_under_lock(Visit visit) {
        until([&](const dl_phdr_info& info) {
            LoadedLibrary library;
            library.describe(info);
            visit(library);
            return false;
        });
    }

    // Waits until a library that another thread is opening is ready, and keeps it loaded during `visit`.
    template <typename Visit>
    static void each_when_ready(Visit visit) {
        LoadedLibrary library;
        for (int index = 0; library.fetch(index); ++index) {
            void* handle = dlopen(index == 0 ? nullptr : library.path, RTLD_LAZY | RTLD_NOLOAD);
            if (handle == nullptr) continue;
            link_map* map = nullptr;
            if (dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 && map->l_addr == library.bias) visit(library);
            dlclose(handle);
        }
    }

    // Runs `work` once, under the same lock and rules.
    template <typename Work>
    static void under_lock(Work work) {
        until([&](const dl_phdr_info&) {
            work();
            return true;
        });
    }

    // The one of that type that holds the address, or null.
    const ElfW(Phdr) * segment(unsigned type, const void* address) const;
    bool holds(const void* address) const { return segment(PT_LOAD, address) != nullptr; }

    char path[PATH_MAX];
    ElfW(Addr) bias;
    std::span<const ElfW(Phdr)> segments;

private:
    void describe(const dl_phdr_info& info);

    template <typename Done>
    static bool until(Done done) {
        const auto step = [](dl_phdr_info* info, size_t, void* data) {
            return (*static_cast<Done*>(data))(*info) ? 1 : 0;
        };
        return dl_iterate_phdr(step, &done) != 0;
    }
};

bool is_ours(const void* address);

// For a function of libc that the shim defines too. `known` remembers the answer.
void* next_of_libc(void*& known, const char* name);

// Searches a loaded library and those that it depends on, but not the shim.
void* find_through(const char* path, const char* name);

// The definition of `name` that code at `caller` would get without the shim, or null. It is found even
// in a library that was opened RTLD_LOCAL.
void* find_next(const char* name, const void* caller);

// A handle for the library that holds `address`, which then stays loaded.
void* library_at(const void* address);

const char* soname(void* library);

}  // namespace rankscope::shim
