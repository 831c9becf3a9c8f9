#pragma once

#include "preload/shim/lookup.hpp"

namespace rankscope::shim {

// The words through which a loaded library reaches the functions of others.
class Imports {
public:
    struct Import {
        const char* name;
        void** word;
        bool is_address;  // code may take the function's address from the word, not only call through it
        bool is_defined_here;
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

    // The words that hold the address of a weak symbol, as opposed to those that are only called through.
    template <typename Visit>
    void each_weak_address(Visit visit) const {
        for (const ElfW(Rela) & relocation : tables_[1]) {
            if (is_weak_address(relocation)) visit(word(relocation));
        }
    }

    bool holds(const void* address) const { return library_.holds(address); }

    // Whether it was built with -fno-plt, and so makes its calls through addresses.
    bool calls_through_addresses() const;

    // Leaves the word as it is if its page cannot be made writable.
    template <typename Word>
    void overwrite(Word* word, Word value) const {
        if (!protect(word, true)) return;
        __atomic_store_n(word, value, __ATOMIC_RELEASE);
        protect(word, false);
    }

private:
    Import import(const ElfW(Rela) & relocation) const;
    bool is_weak_address(const ElfW(Rela) & relocation) const;
    void** word(const ElfW(Rela) & relocation) const;
    bool protect(const void* address, bool for_writing) const;

    const LoadedLibrary& library_;
    const ElfW(Sym) * symbols_ = nullptr;
    const char* names_ = nullptr;
    std::span<const ElfW(Rela)> tables_[2];
};

}  // namespace rankscope::shim
