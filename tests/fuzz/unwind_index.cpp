// The section .eh_frame_hdr, within an ELF file that has nothing else.

#include <libelf.h>

#include <cstring>

#include "config/system/symbols/function_starts.hpp"
#include "tests/fuzz/target.hpp"

void fuzz(std::string_view input) {
    struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
    } headers{};
    std::memcpy(headers.file.e_ident, ELFMAG "\2\1\1", 7);  // 64 bits, little-endian, version 1
    headers.file.e_phoff = sizeof headers.file;
    headers.file.e_phnum = 1;
    headers.segment.p_type = PT_GNU_EH_FRAME;
    headers.segment.p_offset = sizeof headers;
    headers.segment.p_filesz = input.size();
    std::string image = std::string(reinterpret_cast<char*>(&headers), sizeof headers).append(input);
    elf_version(EV_CURRENT);
    Elf* file = elf_memory(image.data(), image.size());
    if (file == nullptr) std::abort();
    const rankscope::symbols::FunctionStarts starts(file);
    for (const uint64_t address : {0UL, 0x1000UL, -0x1000UL, UINT64_MAX}) {
        if (starts.before(address) > address) std::abort();
    }
    elf_end(file);
}
