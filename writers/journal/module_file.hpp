#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <memory>

#include "writers/journal/definitions.hpp"
#include "writers/journal/file.hpp"

namespace rankscope {

// A file that is mapped into a process, as the kernel lists it.
struct MappedFile {
    static constexpr std::string_view vdso = "[vdso]";  // the path of the code that the kernel maps

    uintptr_t begin = 0;
    uint64_t inode = 0;
    std::string path;  // another file may be there by now
    uint64_t offset = 0;
    bool is_code = false;

    // Users do not rebuild such a file, and a build-id tells if the system has.
    bool is_installed() const;
    // Not open if it is out of reach. `program` is as for a ModuleFile.
    journal::File open(const std::string& program) const;

    // By their end addresses. `process` is its name in /proc. Empty without /proc.
    static std::map<uintptr_t, MappedFile> all(const std::string& process = "self");
};

// The file that a module was loaded from. It stays within reach when it is replaced or deleted.
class ModuleFile {
public:
    // `program` is the process's link to its program, if this is that.
    ModuleFile(const MappedFile& mapped, const std::string& program);

    // Zeros if the file had been replaced already.
    journal::FileStamp stamp() const { return stamp_; }

    // A run that is killed has no end at which to check its files. All ranks together check each one at most
    // a hundred times a second.
    static std::chrono::milliseconds check_period(uint32_t ranks) {
        return std::chrono::milliseconds(1000 + 10L * ranks);
    }

    // If another file has taken its path, or none has it, leaves a copy in `directory`.
    void copy_if_replaced(const std::filesystem::path& directory);

private:
    struct Unmap {
        void operator()(void* page) const;
    };

    std::string path_;
    journal::FileStamp stamp_{};
    uint64_t inode_ = 0;
    // Unlike a descriptor, this does not count against the application's limit, and is not closed by it.
    std::unique_ptr<void, Unmap> first_page_;
};

}  // namespace rankscope
