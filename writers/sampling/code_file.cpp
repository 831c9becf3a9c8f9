#include "writers/sampling/code_file.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <sys/auxv.h>

#include <span>

#include "config/system/symbols/names.hpp"

namespace rankscope::sampling {
namespace {

using Value = UnwindRule::Value;

Value from_register(Dwarf_Word number, Dwarf_Word offset) {
    const auto* found = std::ranges::find(cpu::registers, static_cast<int>(number), &cpu::Register::in_dwarf);
    if (found == cpu::registers.end()) return {};
    return {static_cast<uint8_t>(found - cpu::registers.begin()), false, static_cast<int32_t>(offset)};
}

// Knows the expressions that compilers and the C library write.
Value simplify(std::span<const Dwarf_Op> expression, bool is_location) {
    Value value;
    for (const Dwarf_Op& op : expression) {
        if (value.is_stored) return {};
        if (op.atom == DW_OP_call_frame_cfa) {
            value.base = Value::frame_address;
        } else if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
            // A PLT entry goes on to allow for what it pushes at its first use.
            if (value.base < cpu::registers.size()) break;
            value = from_register(op.atom - DW_OP_breg0, op.number);
        } else if (op.atom == DW_OP_bregx || op.atom == DW_OP_regx) {
            value = from_register(op.number, op.number2);
            is_location = is_location && op.atom == DW_OP_bregx;
        } else if (op.atom == DW_OP_plus_uconst) {
            value.offset += static_cast<int32_t>(op.number);
        } else if (op.atom == DW_OP_stack_value) {
            is_location = false;
        } else if (op.atom == DW_OP_deref && !is_location) {
            value.is_stored = true;
        } else {
            return {};
        }
    }
    value.is_stored = value.is_stored || is_location;
    return value;
}

Elf* begin_elf(const journal::File& file) {
    elf_version(EV_CURRENT);
    Elf* elf = file ? elf_begin(file.descriptor(), ELF_C_READ_MMAP, nullptr) : nullptr;
    // From here on it needs no descriptor.
    if (elf != nullptr && (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0)) {
        elf_end(elf);
        return nullptr;
    }
    return elf;
}

std::optional<GElf_Phdr> find_code_segment(Elf* elf, auto holds) {
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0 && holds(segment)) return segment;
    }
    return std::nullopt;
}

}  // namespace

CodeFile::CodeFile(Elf* elf)
    : elf_(elf, elf_end), tables_(dwarf_getcfi_elf(elf), dwarf_cfi_end), functions_(elf) {}

CodeFile::CodeFile(const journal::File& file) : CodeFile(begin_elf(file)) {}

CodeFile CodeFile::vdso() {
    elf_version(EV_CURRENT);
    const auto* header = reinterpret_cast<const GElf_Ehdr*>(getauxval(AT_SYSINFO_EHDR));
    if (header == nullptr) return CodeFile(nullptr);
    // libelf may write to the image.
    static std::string image(reinterpret_cast<const char*>(header),
                             header->e_shoff + size_t{header->e_shnum} * header->e_shentsize);
    return CodeFile(elf_memory(image.data(), image.size()));
}

std::string CodeFile::build_id() const {
    const void* bits = nullptr;
    const ssize_t size = elf_ ? dwelf_elf_gnu_build_id(elf_.get(), &bits) : 0;
    return size > 0 ? symbols::build_id_text(bits, size) : "";
}

uint64_t CodeFile::address_of(uint64_t position) const {
    const auto segment = find_code_segment(
        elf_.get(), [&](const GElf_Phdr& each) { return position - each.p_offset < each.p_filesz; });
    return segment ? position - segment->p_offset + segment->p_vaddr : position;
}

std::optional<UnwindRule> CodeFile::rule_at(uint64_t address) const {
    Dwarf_Frame* found = nullptr;
    if (dwarf_cfi_addrframe(tables_.get(), address, &found) != 0) return std::nullopt;
    const std::unique_ptr<Dwarf_Frame, decltype(&free)> frame(found, free);
    UnwindRule rule;
    dwarf_frame_info(found, nullptr, nullptr, &rule.is_signal);
    Dwarf_Op* ops = nullptr;
    size_t count = 0;
    if (dwarf_frame_cfa(found, &ops, &count) == 0) rule.frame_address = simplify({ops, count}, false);
    for (size_t index = 0; index < cpu::registers.size(); ++index) {
        Dwarf_Op room[3];
        if (dwarf_frame_register(found, cpu::registers[index].in_dwarf, room, &ops, &count) != 0) continue;
        rule.registers[index] = count > 0 ? simplify({ops, count}, true) : Value{static_cast<uint8_t>(index)};
        if (index == cpu::link) rule.is_outermost = count == 0 && ops != nullptr;
    }
    return rule;
}

std::string_view CodeFile::bytes_at(uint64_t address, size_t size) const {
    const auto segment = find_code_segment(elf_.get(), [&](const GElf_Phdr& each) {
        return address >= each.p_vaddr && address - each.p_vaddr + size <= each.p_filesz;
    });
    size_t file_size = 0;
    const char* bytes = elf_rawfile(elf_.get(), &file_size);
    if (!segment || segment->p_offset + segment->p_filesz > file_size) return {};
    return {bytes + segment->p_offset + (address - segment->p_vaddr), size};
}

}  // namespace rankscope::sampling
