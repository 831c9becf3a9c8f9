#pragma once

#include <filesystem>
#include <map>
#include <memory>

#include "writers/journal/definitions.hpp"

namespace rankscope {

// A file that is mapped into this process, as the kernel lists it.
struct MappedFile {
    uintptr_t begin = 0;
    uint64_t inode = 0;
    std::string path;  // another file may be there by now

    // By their end addresses. Empty without /proc.
    static std::map<uintptr_t, MappedFile> all();
};

// The file that a module was loaded from. It stays within reach when it is replaced or deleted.
class ModuleFile {
public:
    ModuleFile(const MappedFile& mapped, bool is_program);

    // Zeros if the file had been replaced already.
    journal::FileStamp stamp() const { return stamp_; }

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
