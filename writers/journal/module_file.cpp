#include "writers/journal/module_file.hpp"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <cinttypes>
#include <cstdio>

#include "config/system/symbols/module_kinds.hpp"
#include "config/text/text.hpp"

namespace rankscope {
namespace fs = std::filesystem;
using journal::File;
namespace {

// There a file that is held keeps its directory from being removed, even after the library has been closed.
bool is_on_nfs(const File& file) {
    struct statfs system {};
    return fstatfs(file.descriptor(), &system) == 0 && system.f_type == NFS_SUPER_MAGIC;
}

// Of all ranks, the first to come writes it. Only the kernel reads the bytes, so a file that has shrunk
// gives an error and no SIGBUS.
void write_once(const fs::path& path, std::string_view bytes) {
    const fs::path unfinished = path.string() + ".new";
    if (exists(path) || fs::space(path.parent_path()).available < 10 * bytes.size()) return;
    File file = File::open(unfinished, O_WRONLY | O_CREAT | O_EXCL);
    try {
        file.write_at(0, bytes);
        file.close();
        rename(unfinished, path);
    } catch (const std::system_error&) {
        resize_file(unfinished, 0);
    }
}

}  // namespace

std::map<uintptr_t, MappedFile> MappedFile::all(const std::string& process) {
    std::map<uintptr_t, MappedFile> files;
    const File list = File::try_open("/proc/" + process + "/maps", O_RDONLY);
    for (const std::string& line : split(list ? list.read_all() : "", '\n')) {
        MappedFile file;
        uintptr_t end = 0;
        char rights[5] = {};
        const size_t path = std::min(line.find('/'), line.find(vdso));
        if (path == std::string::npos ||
            std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR " %4s %" SCNx64 " %*s %" SCNu64, &file.begin,
                        &end, rights, &file.offset, &file.inode) != 5)
            continue;
        file.is_code = rights[2] == 'x';
        constexpr std::string_view deleted = " (deleted)";
        file.path = line.substr(path, line.size() - path - (line.ends_with(deleted) ? deleted.size() : 0));
        files.emplace(end, std::move(file));
    }
    return files;
}

void ModuleFile::Unmap::operator()(void* page) const {
    munmap(page, 1);
}

bool MappedFile::is_installed() const {
    return starts_with_any(path, {"/usr/lib", "/lib"}) || is_a_runtime(fs::path(path).filename().native());
}

File MappedFile::open(const std::string& program) const {
    for (const std::string& candidate : {path, program}) {
        File file = File::try_open(candidate, O_RDONLY | O_NONBLOCK);
        // An overlay file system may add high bits of its own.
        if (struct stat status{}; file && fstat(file.descriptor(), &status) == 0 &&
                                  static_cast<uint32_t>(status.st_ino) == static_cast<uint32_t>(inode))
            return file;
    }
    return {};
}

ModuleFile::ModuleFile(const MappedFile& mapped, const std::string& program) : path_(mapped.path) {
    const File file = mapped.open(program);
    struct stat status {};
    if (!file || fstat(file.descriptor(), &status) != 0) return;
    stamp_ = journal::FileStamp::of(status);
    inode_ = status.st_ino;
    if (program.empty() && is_on_nfs(file)) return;
    void* page = mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, file.descriptor(), 0);
    if (page != MAP_FAILED) first_page_.reset(page);
}

void ModuleFile::copy_if_replaced(const fs::path& directory) {
    struct stat status {};
    if (!first_page_ || directory.empty()) return;
    if (stat(path_.c_str(), &status) == 0 && status.st_ino == inode_) {
        // If it was overwritten in place, the old bytes are nowhere.
        if (journal::FileStamp::of(status) != stamp_) first_page_.reset();
        return;
    }
    void* whole = mremap(first_page_.get(), 1, stamp_.size, MREMAP_MAYMOVE);
    if (whole == MAP_FAILED) return;
    static_cast<void>(first_page_.release());
    try {
        write_once(directory / stamp_.name_of_copy(path_), {static_cast<const char*>(whole), stamp_.size});
    } catch (const std::system_error&) {
        // Another rank is writing it. If none can, the archive says that the file is gone.
    }
    munmap(whole, stamp_.size);
}

}  // namespace rankscope
