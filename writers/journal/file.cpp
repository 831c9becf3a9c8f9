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

int lock_command(int descriptor, int command, short& type, off_t byte) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = byte;
    lock.l_len = 1;
    const auto result = TEMP_FAILURE_RETRY(fcntl(descriptor, command, &lock));
    type = lock.l_type;
    return static_cast<int>(result);
}

std::pair<dev_t, ino_t> identify(int descriptor) {
    struct stat status {};
    fstat(descriptor, &status);
    return {status.st_dev, status.st_ino};
}

void set_lock(int descriptor, short type, off_t byte) {
    lock_command(descriptor, F_OFD_SETLKW, type, byte);
}

}  // namespace

void throw_errno(const std::string& subject) {
    throw std::system_error(errno, std::generic_category(), subject);
}

File::File(int descriptor) : descriptor_(moved_above_standard_streams(descriptor)) {
    if (descriptor_ >= 0) identity_ = identify(descriptor_);
}

File::~File() {
    const int error = errno;
    if (descriptor() >= 0) ::close(descriptor_);
    errno = error;
}

int File::descriptor() const {
    return descriptor_ >= 0 && identify(descriptor_) == identity_ ? descriptor_ : -1;
}

File File::try_open(const std::filesystem::path& path, int flags) {
    return File(static_cast<int>(TEMP_FAILURE_RETRY(::open(path.c_str(), flags | O_CLOEXEC, 0666))));
}

File File::open(const std::filesystem::path& path, int flags) {
    File file = try_open(path, flags);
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
    // Files in /proc give no size.
    std::string bytes;
    for (size_t step = size() + 4096;; step = bytes.size()) {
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
            TEMP_FAILURE_RETRY(pwrite(descriptor(), bytes.data(), bytes.size(), static_cast<off_t>(offset)));
        if (count < 0) throw_errno("write");
        bytes.remove_prefix(static_cast<size_t>(count));
        offset += static_cast<uint64_t>(count);
    }
}

void File::close() {
    if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) throw_errno("write");
}

void File::lock_shared(off_t byte) const {
    set_lock(descriptor_, F_RDLCK, byte);
}

void File::lock_alone(off_t byte) const {
    set_lock(descriptor_, F_WRLCK, byte);
}

void File::unlock(off_t byte) const {
    set_lock(descriptor_, F_UNLCK, byte);
}

bool File::try_lock_alone(off_t byte) const {
    short type = F_WRLCK;
    return lock_command(descriptor_, F_OFD_SETLK, type, byte) == 0 || (errno != EAGAIN && errno != EACCES);
}

File::Lock File::lock_state(off_t byte) const {
    short type = F_WRLCK;
    if (lock_command(descriptor_, F_OFD_GETLK, type, byte) != 0) return Lock::unknown;
    return type == F_UNLCK ? Lock::free : Lock::held;
}

std::string random_name() {
    std::random_device device("/dev/urandom");
    return fmt::format("{:08x}{:04x}", device(), device() & 0xffff);
}

}  // namespace rankscope::journal
