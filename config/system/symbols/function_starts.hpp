#pragma once

#include <cstdint>
#include <span>

struct Elf;

namespace rankscope::symbols {

// Where the functions of an ELF file begin, by the index of its unwind tables. Stripping leaves that in.
class FunctionStarts {
public:
    FunctionStarts() = default;
    // The file must stay open.
    explicit FunctionStarts(Elf* file);

    // The last one at or before the address, or 0.
    uint64_t before(uint64_t address) const;

private:
    struct Entry {
        int32_t start;
        int32_t description;
    };

    uint64_t base_ = 0;
    std::span<const Entry> entries_;
};

}  // namespace rankscope::symbols
