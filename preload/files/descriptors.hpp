#pragma once

// Which file each descriptor of the process stands for. The kernel is asked once, at its first use.

#include <atomic>
#include <cstdint>

#include "writers/journal/records/files.hpp"

namespace rankscope {
class Thread;
}

#pragma GCC visibility push(hidden)
namespace rankscope::files::descriptors {

// A descriptor has one of these two, or else the id of its handle.
inline constexpr uint32_t unknown = journal::no_io_handle;
inline constexpr uint32_t not_a_file = UINT32_MAX;  // a socket, a pipe, a terminal, or the kernel's own

inline constexpr unsigned most = 1 << 20;
inline std::atomic<uint32_t> table[most];  // only the pages in use take memory

inline uint32_t handle_of(int descriptor) {
    const auto index = static_cast<unsigned>(descriptor);
    return index < most ? table[index].load(std::memory_order_relaxed) : not_a_file;
}

// For a descriptor that is closed, or stands for something new. Safe in a signal handler.
inline void forget(int descriptor) {
    if (static_cast<unsigned>(descriptor) < most) table[descriptor].store(unknown, std::memory_order_relaxed);
}

// False for what is in /proc, /sys or /dev, other than /dev/shm.
bool may_be_a_file(const char* path);

// True for a named pipe too.
bool is_a_pipe(int descriptor);

// Gives a descriptor that is unknown its handle, or else `not_a_file`. `recorder` is called only for a file,
// and may give null.
uint32_t identify(int descriptor, bool is_stream, Thread* (*recorder)()) noexcept;

}  // namespace rankscope::files::descriptors
#pragma GCC visibility pop
