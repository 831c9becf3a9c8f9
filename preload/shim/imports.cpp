#include "preload/shim/imports.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "preload/shim/cpu/cpu.h"
#include "preload/shim/dynamic_section.hpp"

namespace rankscope::shim {

Imports::Imports(const LoadedLibrary& library) : library_(library) {
    const ElfW(Dyn)* entries = nullptr;
    for (const ElfW(Phdr) & segment : library.segments) {
        if (segment.p_type == PT_DYNAMIC)
            entries = reinterpret_cast<const ElfW(Dyn)*>(library.bias + segment.p_vaddr);
    }
    const DynamicSection section(entries, library.bias);
    auto table = [&](int start, int size) {
        return std::span(section.address<ElfW(Rela)>(start), section.value(size) / sizeof(ElfW(Rela)));
    };
    symbols_ = section.address<ElfW(Sym)>(DT_SYMTAB);
    names_ = section.address<char>(DT_STRTAB);
    tables_[0] = table(DT_JMPREL, DT_PLTRELSZ);
    tables_[1] = table(DT_RELA, DT_RELASZ);
}

Imports::Import Imports::import(const ElfW(Rela) & relocation) const {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != RANKSCOPE_CALL_RELOCATION && type != RANKSCOPE_ADDRESS_RELOCATION) return {};
    const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    return {names_ + symbol.st_name, word(relocation), type == RANKSCOPE_ADDRESS_RELOCATION,
            symbol.st_shndx != SHN_UNDEF};
}

bool Imports::is_weak_address(const ElfW(Rela) & relocation) const {
    const auto type = ELF64_R_TYPE(relocation.r_info);
    if (type != RANKSCOPE_ADDRESS_RELOCATION && type != RANKSCOPE_POINTER_RELOCATION) return false;
    const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
    return ELF64_ST_BIND(symbol.st_info) == STB_WEAK && symbol.st_shndx == SHN_UNDEF;
}

void** Imports::word(const ElfW(Rela) & relocation) const {
    return reinterpret_cast<void**>(library_.bias + relocation.r_offset);
}

bool Imports::calls_through_addresses() const {
    size_t addresses = 0;
    for (const ElfW(Rela) & relocation : tables_[1]) {
        const ElfW(Sym)& symbol = symbols_[ELF64_R_SYM(relocation.r_info)];
        addresses += ELF64_R_TYPE(relocation.r_info) == RANKSCOPE_ADDRESS_RELOCATION &&
                     ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx == SHN_UNDEF;
    }
    // Objects from the compiler's own libraries may add a few calls of the usual kind.
    return addresses > 4 * tables_[0].size();
}

// Gives pages the protection that the dynamic linker left the first with, or that and the right to write.
bool Imports::protect(const void* first, const void* last, bool for_writing) const {
    const auto page_size = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    char* page = reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(first) / page_size * page_size);
    const ElfW(Word) flags = library_.segment(PT_LOAD, first)->p_flags;
    // The dynamic linker protects each page whose last byte lies in the RELRO segment.
    if ((flags & PF_W) != 0 && library_.segment(PT_GNU_RELRO, page + page_size - 1) == nullptr) return true;
    return mprotect(page, static_cast<const char*>(last) + 1 - page,
                    PROT_READ | ((flags & PF_X) != 0 ? PROT_EXEC : 0) | (for_writing ? PROT_WRITE : 0)) == 0;
}

}  // namespace rankscope::shim
