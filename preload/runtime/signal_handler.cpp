#include "preload/runtime/signal_handler.hpp"

#include <dlfcn.h>

#include <csignal>
#include <cstdlib>
#include <cstring>

#include "preload/runtime/backtrace.hpp"
#include "preload/runtime/path_walk.hpp"
#include "preload/runtime/process.hpp"

namespace rankscope {
namespace {

enum class Found { nothing, signal, start_of_thread };

struct SignalSearch {
    Found found = Found::nothing;
    int frames_left = 256;

    _Unwind_Reason_Code step(_Unwind_Context* context) {
        int was_interrupted = 0;
        if (_Unwind_GetIPInfo(context, &was_interrupted) == 0) found = Found::start_of_thread;
        if (was_interrupted != 0) found = Found::signal;
        return found != Found::nothing || --frames_left == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
    }
};

bool defines_malloc(const Dl_info& module) {
    Dl_info allocator{};
    return dladdr(reinterpret_cast<void*>(&malloc), &allocator) != 0 &&
           allocator.dli_fbase == module.dli_fbase;
}

// Looks at the frames of libc that a signal has interrupted. malloc's helpers have no names. They are known
// by their caller's name or, after a tail call, by being the outermost. Of another allocator, any frame
// counts.
struct MallocSearch {
    int frames_left = 48;
    bool is_in_libc = false;
    bool found = false;
    const char* function = "";

    _Unwind_Reason_Code step(_Unwind_Context* context) {
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        if (is_in_libc || was_interrupted != 0) {
            Dl_info info{};
            const bool is_known = dladdr(reinterpret_cast<void*>(address), &info) != 0;
            is_in_libc = is_known && std::strstr(info.dli_fname, "/libc.so") != nullptr;
            found = !is_in_libc && (function == nullptr || (is_known && defines_malloc(info)));
            function = is_in_libc ? info.dli_sname : "";
            for (const char* word : {"alloc", "free", "memalign", "fork"})
                found |= function != nullptr && std::strstr(function, word) != nullptr;
        }
        return found || --frames_left == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
    }
};

bool blocks_a_signal() {
    sigset_t blocked{};
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    return sigisemptyset(&blocked) == 0;
}

}  // namespace

bool allows_only_signal_safe_calls() noexcept {
    const Process* process = Process::running();
    if (process == nullptr || !process->is_caller()) return true;
    // A handler's own stack may be too small to unwind on.
    if (stack_t stack{}; sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0) return true;
    const Found found = backtrace_with(SignalSearch{}).found;
    // Code without unwind tables hides what is above it. But a handler runs with its own signal blocked.
    return found == Found::nothing ? blocks_a_signal() : found == Found::signal;
}

bool signal_interrupted_malloc(Caller caller) {
    return !is_known_to_be_outside_handler(caller) && backtrace_with(MallocSearch{}).found;
}

}  // namespace rankscope
