#include "preload/shim/imports.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "preload/shim/cpu/cpu.h"

namespace rankscope::shim {

Imports::Imports(const LoadedLibrary& library) : library_(library) {
    ElfW(Xword) values[DT_NUM] = {};
    for (const ElfW(Phdr) & segment : library.segments) {
        if (segment.p_type != PT_DYNAMIC) continue;
        for (const auto* entry = reinterpret_cast<const ElfW(Dyn)*>(library.bias + segment.p_vaddr);
             entry->d_tag != DT_NULL; ++entry) {
            if (entry->d_tag < DT_NUM) values[entry->d_tag] = entry->d_un.d_val;
        }
    }
    // The dynamic linker adds the bias in place, unless the section is read-only.
    auto address = [&](int tag) { return values[tag] + (values[tag] < library.bias ? library.bias : 0); };
    auto table = [&](int start, int size) {
        return std::span(reinterpret_cast<const ElfW(Rela)*>(address(start)),
                         values[size] / sizeof(ElfW(Rela)));
    };
    symbols_ = reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB));
    names_ = reinterpret_cast<const char*>(address(DT_STRTAB));
    tables_[0] = table(DT_JMPREL, DT_PLTRELSZ);
    tables_[1] = table(DT_RELA, DT_RELASZ);
}

Imports::Import Imports::import(const ElfW(Rela) & relocation) const {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != RANKSCOPE_CALL_RELOCATION && type != RANKSCOPE_ADDRESS_RELOCATION) return {};
    return {names_ + symbols_[ELF64_R_SYM(relocation.r_info)].st_name,
            reinterpret_cast<void**>(library_.bias + relocation.r_offset)};
}

bool Imports::in_segment(unsigned type, const void* address) const {
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - library_.bias;
    for (const ElfW(Phdr) & segment : library_.segments) {
        if (segment.p_type == type && offset - segment.p_vaddr < segment.p_memsz) return true;
    }
    return false;
}

// The dynamic linker protects each page whose last byte lies in the RELRO segment.
bool Imports::is_read_only(const void* page, size_t page_size) const {
    return in_segment(PT_GNU_RELRO, static_cast<const char*>(page) + page_size - 1);
}

void Imports::redirect(void** word, void* target) const {
    const auto page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    void* page = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(word) / page_size * page_size);
    const bool read_only = is_read_only(page, page_size);
    if (read_only && mprotect(page, page_size, PROT_READ | PROT_WRITE) != 0) return;
    __atomic_store_n(word, target, __ATOMIC_RELEASE);
    if (read_only) mprotect(page, page_size, PROT_READ);
}

}  // namespace rankscope::shim
