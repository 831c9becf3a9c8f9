#include "preload/runtime/signal_handler.hpp"

#include <unwind.h>

#include <csignal>

#include "preload/runtime/process.hpp"

namespace rankscope {
namespace {

enum class Found { nothing, signal, start_of_thread };

Found search_stack() {
    struct Search {
        Found found = Found::nothing;
        int frames_left = 256;
    } search;
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) {
            auto& [found, frames_left] = *static_cast<Search*>(data);
            int was_interrupted = 0;
            if (_Unwind_GetIPInfo(context, &was_interrupted) == 0) found = Found::start_of_thread;
            if (was_interrupted != 0) found = Found::signal;
            return found != Found::nothing || --frames_left == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
        },
        &search);
    return search.found;
}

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
    const Found found = search_stack();
    // Code without unwind tables hides what is above it. But a handler runs with its own signal blocked.
    return found == Found::nothing ? blocks_a_signal() : found == Found::signal;
}

}  // namespace rankscope
