#pragma once

#include <sys/types.h>

#include <cstdint>
#include <string>

namespace rankscope::sampling {

// Fewer bytes than asked for where the process's memory ends, and none if it may not be read.
std::string read_memory(pid_t process, uintptr_t address, size_t size);

// Yama lets a process read only its descendants, unless they allow more.
bool may_read_memory(pid_t process);

// A thread's stack: the kernel's copy from the moment of a sample, and beyond that the process's memory as it
// is now.
class StackMemory {
public:
    StackMemory(pid_t process, uintptr_t start, std::string_view copy)
        : process_(process), start_(start), copy_(copy) {}

    bool is_readable(uintptr_t address);
    // 0 if it cannot be read.
    uint64_t word_at(uintptr_t address);
    // If so, the word may have changed since the sample. Without a copy, the thread is standing still.
    bool is_late(uintptr_t address) const { return !copy_.empty() && !holds(start_, copy_, address); }

    static bool holds(uintptr_t start, std::string_view bytes, uintptr_t address) {
        return address >= start && address - start + sizeof(uint64_t) <= bytes.size();
    }

private:
    pid_t process_;
    uintptr_t start_;
    std::string_view copy_;
    uintptr_t window_start_ = 0;
    std::string window_;
};

}  // namespace rankscope::sampling
