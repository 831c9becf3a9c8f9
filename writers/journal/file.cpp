#include "writers/journal/file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "config/system/descriptor.hpp"

namespace rankscope::journal {
namespace {

std::pair<dev_t, ino_t> identify(int descriptor) {
    struct stat status {};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
}

}  // namespace

void throw_errno(const std::string& subject) {
    throw std::system_error(errno, std::generic_category(), subject);
}

File::File(int descriptor) : descriptor_(moved_above_standard_streams(descriptor)) {}

File::~File() {
    const int error = errno;
    if (descriptor_ >= 0) ::close(descriptor_);
    errno = error;
}

File File::try_open(const std::filesystem::path& path, int flags, mode_t mode) {
    return File(static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, mode))));
}

File File::open(const std::filesystem::path& path, int flags, mode_t mode) {
    File file = try_open(path, flags, mode);
    if (!file) throw_errno(path);
    return file;
}

uint64_t File::size() const {
    struct stat status {};
    if (fstat(descriptor_, &status) != 0) throw_errno("fstat");
    return static_cast<uint64_t>(status.st_size);
}

size_t File::read_at(uint64_t offset, void* bytes, size_t size) const {
    size_t done = 0;
    while (done < size) {
        const ssize_t count = TEMP_FAILURE_RETRY(pread(descriptor_, static_cast<char*>(bytes) + done,
                                                       size - done, static_cast<off_t>(offset + done)));
        if (count < 0) throw_errno("read");
        if (count == 0) break;
        done += static_cast<size_t>(count);
    }
    return done;
}

std::string File::read_all() const {
    // Files in /proc give no size, and those on a network may give a stale one.
    std::string bytes;
    for (size_t step = size_t{16} * 1024;; step = bytes.size()) {
        const size_t done = bytes.size();
        bytes.resize(done + step);
        const size_t count = read_at(done, bytes.data() + done, step);
        bytes.resize(done + count);
        if (count < step) return bytes;
    }
}

void File::write_at(uint64_t offset, std::string_view bytes) const {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size() > limit.rlim_cur) {
        errno = EFBIG;
        throw_errno("write");
    }
    while (!bytes.empty()) {
        const ssize_t count =
            TEMP_FAILURE_RETRY(pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset)));
        if (count < 0) throw_errno("write");
        bytes.remove_prefix(static_cast<size_t>(count));
        offset += static_cast<uint64_t>(count);
    }
}

void File::send_to_server() const {
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE);
}

void File::close() {
    if (::close(release()) != 0 && errno != EINTR) throw_errno("write");
}

GuardedFile::GuardedFile(File file) : file_(std::move(file)), identity_(identify(file_.descriptor())) {}

GuardedFile::~GuardedFile() {
    if (!get()) file_.release();
}

const File& GuardedFile::get() const {
    static const File& closed = *new File;
    return file_ && identify(file_.descriptor()) == identity_ ? file_ : closed;
}

std::string random_name() {
    std::random_device device("/dev/urandom");
    return fmt::format("{:08x}{:04x}", device(), device() & 0xffff);
}

}  // namespace rankscope::journal
