#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace rankscope::journal {

// An open file. Failures are thrown as std::system_error.
class File {
public:
    File() = default;
    explicit File(int descriptor);
    File(File&& other) noexcept : descriptor_(other.release()) {}
    File& operator=(File other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        return *this;
    }
    ~File();

    static File open(const std::filesystem::path& path, int flags, mode_t mode = 0666);
    // Gives a closed File, with errno set, where `open` would throw.
    static File try_open(const std::filesystem::path& path, int flags, mode_t mode = 0666);

    explicit operator bool() const { return descriptor_ >= 0; }
    int descriptor() const { return descriptor_; }
    int release() { return std::exchange(descriptor_, -1); }

    uint64_t size() const;
    // Fewer bytes than asked for means that the file ends.
    size_t read_at(uint64_t offset, void* bytes, size_t size) const;
    std::string read_all() const;
    // Fails with EFBIG where `ulimit -f` would otherwise kill the process.
    void write_at(uint64_t offset, std::string_view bytes) const;
    // Passes what was written to a network file system's server, where other hosts can read it.
    void send_to_server() const;

    // For a file that was written. A network file system may tell of a full disk only now.
    void close();

private:
    int descriptor_ = -1;
};

// A file that stays open in the traced process. Some programs close all descriptors, and then open files of
// their own under the same numbers.
class GuardedFile {
public:
    GuardedFile() = default;
    explicit GuardedFile(File file);
    GuardedFile(GuardedFile&&) noexcept = default;
    GuardedFile& operator=(GuardedFile other) noexcept {
        std::swap(file_, other.file_);
        std::swap(identity_, other.identity_);
        return *this;
    }
    ~GuardedFile();

    // A closed File once the descriptor is no longer ours.
    const File& get() const;

private:
    File file_;
    std::pair<dev_t, ino_t> identity_{};
};

// For what is stored as it stands in memory.
template <typename Plain>
std::string_view bytes_of(const Plain& first, size_t count = 1) {
    static_assert(std::is_trivially_copyable_v<Plain>);
    return {reinterpret_cast<const char*>(&first), count * sizeof first};
}

// Twelve hexadecimal digits that no one can predict.
std::string random_name();

[[noreturn]] void throw_errno(const std::string& subject);

}  // namespace rankscope::journal
