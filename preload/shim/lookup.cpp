#include "preload/shim/lookup.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "preload/shim/dynamic_section.hpp"

namespace rankscope::shim {

// The linker defines these two. Asking dladdr instead would search all of the shim's symbols each time.
#pragma GCC visibility push(hidden)
extern "C" const char __ehdr_start[], _end[];
#pragma GCC visibility pop

bool is_ours(const void* address) {
    return address >= __ehdr_start && address < _end;
}

void* next_of_libc(void*& known, const char* name) {
    void* next = __atomic_load_n(&known, __ATOMIC_RELAXED);
    if (next == nullptr) __atomic_store_n(&known, next = dlsym(RTLD_NEXT, name), __ATOMIC_RELAXED);
    return next;
}

void* find_through(const char* path, const char* name) {
    void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) return nullptr;
    void* found = dlsym(library, name);
    dlclose(library);
    return found != nullptr && !is_ours(found) ? found : nullptr;
}

void LoadedLibrary::describe(const dl_phdr_info& info) {
    snprintf(path, sizeof path, "%s", info.dlpi_name);
    bias = info.dlpi_addr;
    segments = {info.dlpi_phdr, info.dlpi_phnum};
}

const ElfW(Phdr) * LoadedLibrary::segment(unsigned type, const void* address) const {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - bias;
    for (const ElfW(Phdr) & segment : segments) {
        if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz) return &segment;
    }
    return nullptr;
}

bool LoadedLibrary::fetch(int index) {
    const auto is_wanted = [&](const dl_phdr_info& info) {
        if (index-- > 0) return false;
        describe(info);
        return true;
    };
    return until(is_wanted);
}

void* find_next(const char* name, const void* caller) {
    if (void* found = dlsym(RTLD_NEXT, name)) return found;
    Dl_info info;
    if (dladdr(caller, &info) != 0) {
        if (void* found = find_through(info.dli_fname, name)) return found;
    }
    // A tail call, or one through libffi, hides the true caller.
    LoadedLibrary library;
    for (int index = 1; library.fetch(index); ++index) {
        if (void* found = find_through(library.path, name)) return found;
    }
    return nullptr;
}

void* library_at(const void* address) {
    Dl_info info;
    return dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
}

const char* soname(void* library) {
    link_map* map = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0) return "";
    const DynamicSection section(map->l_ld, map->l_addr);
    // A string table starts with the empty string.
    return section.address<char>(DT_STRTAB) + section.value(DT_SONAME);
}

}  // namespace rankscope::shim
