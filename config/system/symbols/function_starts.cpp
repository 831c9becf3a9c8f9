#include "config/system/symbols/function_starts.hpp"

#include <dwarf.h>
#include <gelf.h>

#include <algorithm>

namespace rankscope::symbols {

// libdw searches this index too, but does not tell what it has found.
FunctionStarts::FunctionStarts(Elf* file) {
    struct Header {
        uint8_t version;
        uint8_t pointer_encoding;
        uint8_t count_encoding;
        uint8_t entry_encoding;
        int32_t pointer;
        uint32_t count;
    };
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(file, index, &segment) != nullptr; ++index) {
        if (segment.p_type != PT_GNU_EH_FRAME || segment.p_filesz < sizeof(Header)) continue;
        const Elf_Data* data =
            elf_getdata_rawchunk(file, static_cast<int64_t>(segment.p_offset), segment.p_filesz, ELF_T_WORD);
        if (data == nullptr) return;
        const auto* header = static_cast<const Header*>(data->d_buf);
        // As all linkers write it.
        if (header->version != 1 || (header->pointer_encoding & 7) != DW_EH_PE_udata4 ||
            header->count_encoding != DW_EH_PE_udata4 ||
            header->entry_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
            return;
        base_ = segment.p_vaddr;
        entries_ = {reinterpret_cast<const Entry*>(header + 1),
                    std::min<size_t>(header->count, (data->d_size - sizeof(Header)) / sizeof(Entry))};
    }
}

uint64_t FunctionStarts::before(uint64_t address) const {
    const auto start_of = [&](const Entry& entry) { return base_ + entry.start; };
    const auto after = std::ranges::upper_bound(entries_, address, {}, start_of);
    return after != entries_.begin() ? start_of(*(after - 1)) : 0;
}

}  // namespace rankscope::symbols
