#pragma once

#include "preload/shim/lookup.hpp"

namespace rankscope::shim {

// The words through which a loaded library reaches the functions of others.
class Imports {
public:
    struct Import {
        const char* name;
        void** word;
    };

    explicit Imports(const LoadedLibrary& library);

    template <typename Visit>
    void each(Visit visit) const {
        for (const auto& table : tables_) {
            for (const ElfW(Rela) & relocation : table) {
                if (const Import found = import(relocation); found.name != nullptr) visit(found);
            }
        }
    }

    bool holds(const void* address) const { return in_segment(PT_LOAD, address); }

    // Leaves the word as it is if its page cannot be made writable.
    void redirect(void** word, void* target) const;

private:
    Import import(const ElfW(Rela) & relocation) const;
    bool in_segment(unsigned type, const void* address) const;
    bool is_read_only(const void* page, size_t page_size) const;

    const LoadedLibrary& library_;
    const ElfW(Sym) * symbols_ = nullptr;
    const char* names_ = nullptr;
    std::span<const ElfW(Rela)> tables_[2];
};

}  // namespace rankscope::shim
