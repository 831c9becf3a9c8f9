#include "preload/files/descriptors.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <otf2/OTF2_Definitions.h>
#include <tsl/robin_map.h>
#include <unistd.h>
#include <xxhash.h>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/thread.hpp"

namespace rankscope::files::descriptors {
namespace {

constexpr size_t most_named_handles = 10'000;

class Handles {
public:
    static Handles& of_process() {
        static Handles& handles = *new Handles;
        return handles;
    }

    uint32_t number(Process& process, int descriptor, journal::IoHandleDefinition handle) {
        const auto hash = [&] {
            const std::string bytes = journal::encode(descriptor, handle);
            return XXH3_64bits(bytes.data(), bytes.size());
        };
        const std::lock_guard lock(mutex_);
        if (by_hash_.size() >= most_named_handles && !by_hash_.contains(hash())) {
            handle.path = journal::IoHandleDefinition::other_files;
            process.note_quietly(fmt::format("A rank has opened over {} files. The later ones count as {}.",
                                             most_named_handles, handle.path));
        }
        const auto [entry, added] = by_hash_.try_emplace(hash(), by_hash_.size() + 1);
        handle.id = entry->second;
        if (added) process.journal().define(std::move(handle));
        return entry->second;
    }

private:
    Mutex mutex_;
    tsl::robin_map<uint64_t, uint32_t> by_hash_;
};

OTF2_IoAccessMode access_mode(int flags) {
    if ((flags & O_ACCMODE) == O_RDONLY) return OTF2_IO_ACCESS_MODE_READ_ONLY;
    return (flags & O_ACCMODE) == O_WRONLY ? OTF2_IO_ACCESS_MODE_WRITE_ONLY : OTF2_IO_ACCESS_MODE_READ_WRITE;
}

}  // namespace

bool may_be_a_file(const char* path) {
    return path != nullptr && (!starts_with_any(path, {"/proc/", "/sys/", "/dev/", "/memfd:"}) ||
                               starts_with_any(path, {"/dev/shm/"}));
}

bool is_a_pipe(int descriptor) {
    const int error = errno;
    const bool has_pipe_size = fcntl(descriptor, F_GETPIPE_SZ) >= 0;
    errno = error;
    return has_pipe_size;
}

// The link's text tells the name and most kinds. Unlike fstat, reading it never waits for a file server.
uint32_t identify(int descriptor, bool is_stream, Thread* (*recorder)()) noexcept {
    const Undisturbed undisturbed;
    char link[40] = "";
    std::snprintf(link, sizeof link, "/proc/thread-self/fd/%d", descriptor);
    char path[PATH_MAX];
    const ssize_t length = readlink(link, path, sizeof path - 1);
    if (length <= 0) return not_a_file;  // it is not open, and so stays unknown
    path[length] = '\0';

    uint32_t handle = not_a_file;
    if (*path == '/' && may_be_a_file(path) && !is_a_pipe(descriptor)) {
        Thread* thread = recorder();
        if (thread == nullptr) return not_a_file;
        thread->off_the_hot_path([&] {
            const int flags = fcntl(descriptor, F_GETFL);
            handle = Handles::of_process().number(
                thread->process(), descriptor,
                {0, path, access_mode(flags), (flags & O_APPEND) != 0, is_stream});
        });
    }
    table[descriptor].store(handle, std::memory_order_relaxed);
    return handle;
}

}  // namespace rankscope::files::descriptors
