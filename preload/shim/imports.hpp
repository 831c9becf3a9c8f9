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

    // Calls `write` while the pages from `first` to `last` are writable. If they cannot be made so, it does
    // not.
    template <typename Write>
    void while_writable(const void* first, const void* last, Write write) const {
        if (!protect(first, last, true)) return;
        write();
        protect(first, last, false);
    }

    void overwrite(void** word, void* value) const {
        while_writable(word, word, [&] { __atomic_store_n(word, value, __ATOMIC_RELEASE); });
    }

private:
    Import import(const ElfW(Rela) & relocation) const;
    bool is_weak_address(const ElfW(Rela) & relocation) const;
    void** word(const ElfW(Rela) & relocation) const;
    bool protect(const void* first, const void* last, bool for_writing) const;

    const LoadedLibrary& library_;
    const ElfW(Sym) * symbols_ = nullptr;
    const char* names_ = nullptr;
    std::span<const ElfW(Rela)> tables_[2];
};

}  // namespace rankscope::shim
