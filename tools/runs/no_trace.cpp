#include "tools/runs/no_trace.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <gelf.h>
#include <unistd.h>

#include <memory>

#include "config/text/text.hpp"
#include "writers/journal/file.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace {

fs::path find_program(const std::string& word) {
    std::error_code ignored;
    const char* path = getenv("PATH");
    const bool is_sought = word.find('/') == std::string::npos && path != nullptr;
    for (const std::string& directory : split(is_sought ? fmt::format("{}:.", path) : ".", ':')) {
        fs::path file = fs::path(directory) / word;
        if (is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) return file;
    }
    return {};
}

bool has_interpreter(Elf* elf) {
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_INTERP) return true;
    }
    return false;
}

bool defines_mpi(Elf* elf) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) == nullptr || header.sh_type != SHT_SYMTAB) continue;
        Elf_Data* symbols = elf_getdata(section, nullptr);
        GElf_Sym symbol;
        for (int index = 0; gelf_getsym(symbols, index, &symbol) != nullptr; ++index) {
            const char* name = elf_strptr(elf, header.sh_link, symbol.st_name);
            if (symbol.st_shndx != SHN_UNDEF && name != nullptr && name == std::string_view("MPI_Init"))
                return true;
        }
    }
    return false;
}

}  // namespace

std::string why_no_trace(const std::vector<std::string>& command, int status) {
    elf_version(EV_CURRENT);
    for (const std::string& word : command) {
        const journal::File file = journal::File::try_open(find_program(word), O_RDONLY);
        const std::unique_ptr<Elf, decltype(&elf_end)> elf(
            elf_begin(file.descriptor(), ELF_C_READ_MMAP, nullptr), elf_end);
        if (!elf || elf_kind(elf.get()) != ELF_K_ELF) continue;
        if (!has_interpreter(elf.get()))
            return word + " is linked statically, so it cannot be preloaded; link it dynamically";
        if (defines_mpi(elf.get()))
            return word + " has MPI linked into it statically; link it to the shared MPI library";
    }
    return fmt::format(
        "{}. Unless a message above gives another reason, no process called MPI_Init or ran an OpenMP "
        "construct through a shared library",
        status == 0 ? "nothing was recorded" : fmt::format("the command failed with status {}", status));
}

}  // namespace rankscope::tools
