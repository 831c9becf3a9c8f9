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
    File(File&& other) noexcept
        : descriptor_(std::exchange(other.descriptor_, -1)), identity_(std::exchange(other.identity_, {})) {}
    File& operator=(File other) noexcept {
        std::swap(descriptor_, other.descriptor_);
        std::swap(identity_, other.identity_);
        return *this;
    }
    ~File();

    static File open(const std::filesystem::path& path, int flags);
    // Gives a closed File, with errno set, where `open` would throw.
    static File try_open(const std::filesystem::path& path, int flags);

    explicit operator bool() const { return descriptor_ >= 0; }
    // -1 if the application has closed it, as some close all, and perhaps opened a file of its own in its
    // place.
    int descriptor() const;

    uint64_t size() const;
    // Fewer bytes than asked for means that the file ends.
    size_t read_at(uint64_t offset, void* bytes, size_t size) const;
    std::string read_all() const;
    // Fails with EFBIG where `ulimit -f` would otherwise kill the process.
    void write_at(uint64_t offset, std::string_view bytes) const;

    // For a file that was written. A network file system may tell of a full disk only now.
    void close();

    // Locks on single bytes, held until the last copy of the descriptor closes. On a file system without
    // locks, taking one does nothing and succeeds, and their state is unknown.
    enum class Lock { free, held, unknown };
    void lock_shared(off_t byte) const;
    void lock_alone(off_t byte) const;
    bool try_lock_alone(off_t byte) const;
    void unlock(off_t byte) const;
    // Locks taken through this descriptor do not count.
    Lock lock_state(off_t byte) const;

private:
    int descriptor_ = -1;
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
