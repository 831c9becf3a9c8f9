#pragma once

#include <memory>
#include <string>

#include "config/system/symbols/function_starts.hpp"
#include "writers/journal/file.hpp"
#include "writers/sampling/cpu.hpp"

struct Dwarf_CFI_s;

namespace rankscope::sampling {

// How to find the caller's registers at one instruction.
struct UnwindRule {
    // A register's value or the frame's address, plus an offset; or the word that is stored there.
    struct Value {
        static constexpr uint8_t unknown = 0xff, frame_address = 0xfe;
        uint8_t base = unknown;  // else an index into cpu::registers
        bool is_stored = false;
        int32_t offset = 0;
    };

    Value frame_address;  // the stack pointer before the call
    std::array<Value, cpu::registers.size()> registers;
    bool is_outermost = false;
    bool is_signal = false;  // its caller was interrupted, and made no call
};

// The code and the unwind tables of a program or library. Addresses are the file's own.
class CodeFile {
public:
    explicit CodeFile(const journal::File& file);
    // The kernel gives each process the same one.
    static CodeFile vdso();

    explicit operator bool() const { return elf_ != nullptr; }
    std::string build_id() const;
    // Of the byte at that position in the file.
    uint64_t address_of(uint64_t position) const;

    std::optional<UnwindRule> rule_at(uint64_t address) const;
    uint64_t function_before(uint64_t address) const { return functions_.before(address); }
    // Empty unless all of them are code.
    std::string_view bytes_at(uint64_t address, size_t size) const;

private:
    explicit CodeFile(Elf* elf);

    std::unique_ptr<Elf, int (*)(Elf*)> elf_;
    std::unique_ptr<Dwarf_CFI_s, int (*)(Dwarf_CFI_s*)> tables_;
    symbols::FunctionStarts functions_;
};

}  // namespace rankscope::sampling
