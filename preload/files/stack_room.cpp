#include "preload/files/stack_room.hpp"

#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>

#include "preload/runtime/own_stack.hpp"
#include "preload/runtime/process.hpp"
#include "preload/runtime/signal_handler.hpp"
#include "preload/runtime/undisturbed.hpp"

namespace rankscope::files {
namespace {

constexpr uintptr_t kib = 1024;
constexpr uintptr_t room_to_record = 32 * kib;
constexpr uintptr_t room_to_find_bounds = 16 * kib;
constexpr uintptr_t least_page = 4 * kib;

// This takes next to no stack. The kernel reads the signal set before it rejects the operation.
bool is_near_guard_page(uintptr_t stack_pointer) {
    constexpr long no_operation = -1;
    const int error = errno;
    bool found = false;
    for (uintptr_t depth = least_page; depth <= room_to_find_bounds && !found; depth += least_page) {
        found = syscall(SYS_rt_sigprocmask, no_operation, stack_pointer - depth, nullptr, sizeof(uint64_t)) !=
                    0 &&
                errno == EFAULT;
    }
    errno = error;
    return found;
}

}  // namespace

void StackRoom::find_bounds() {
    if (is_known_) return;
    is_known_ = true;
    const Undisturbed undisturbed;
    const OwnStack stack;
    size_ = stack.size - std::min(stack.size, room_to_record);
    lowest_ = stack.end - size_;
}

void StackRoom::try_to_find_bounds(uintptr_t stack_pointer) {
    const uintptr_t page = stack_pointer / least_page;
    if (is_known_ || page == refused_page_ || Process::running() == nullptr) return;
    if (is_near_guard_page(stack_pointer)) {
        refused_page_ = page;
    } else if (!allows_only_signal_safe_calls()) {
        find_bounds();
    }
}

}  // namespace rankscope::files
