#include "writers/sampling/stack_memory.hpp"

#include <sys/uio.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

namespace rankscope::sampling {

std::string read_memory(pid_t process, uintptr_t address, size_t size) {
    std::string bytes(size, '\0');
    const iovec here{bytes.data(), size};
    const iovec there{reinterpret_cast<void*>(address), size};
    bytes.resize(std::max<ssize_t>(process_vm_readv(process, &here, 1, &there, 1, 0), 0));
    return bytes;
}

bool may_read_memory(pid_t process) {
    read_memory(process, 0, 1);
    return errno != EPERM;
}

bool StackMemory::is_readable(uintptr_t address) {
    constexpr size_t page = 4096;
    if (holds(start_, copy_, address) || holds(window_start_, window_, address)) return true;
    window_start_ = address / page * page;
    window_ = read_memory(process_, window_start_, 2 * page);
    return holds(window_start_, window_, address);
}

uint64_t StackMemory::word_at(uintptr_t address) {
    if (!is_readable(address)) return 0;
    const char* bytes =
        holds(start_, copy_, address) ? &copy_[address - start_] : &window_[address - window_start_];
    uint64_t word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

}  // namespace rankscope::sampling
