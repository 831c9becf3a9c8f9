#include "config/system/symbols/debug_files.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <unistd.h>

#include <filesystem>

#include "config/system/symbols/names.hpp"

namespace rankscope::symbols {
namespace fs = std::filesystem;

std::map<std::string, std::string> files_by_build_id(const std::vector<std::string>& directories) {
    elf_version(EV_CURRENT);
    std::map<std::string, std::string> files;
    std::map<std::string, size_t> most_sections;
    for (const std::string& directory : directories) {
        for (const auto& entry :
             fs::recursive_directory_iterator(directory, fs::directory_options::skip_permission_denied)) {
            std::error_code dangling;
            const int descriptor =
                entry.is_regular_file(dangling) ? open(entry.path().c_str(), O_RDONLY | O_CLOEXEC) : -1;
            if (descriptor < 0) continue;
            Elf* elf = elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
            const void* bits = nullptr;
            const ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bits) : 0;
            size_t sections = 0;  // stripping removes some
            if (size > 0 && elf_getshdrnum(elf, &sections) == 0) {
                const std::string id = build_id_text(bits, size);
                if (sections > most_sections[id]) {
                    most_sections[id] = sections;
                    files[id] = entry.path();
                }
            }
            elf_end(elf);
            close(descriptor);
        }
    }
    return files;
}

}  // namespace rankscope::symbols
