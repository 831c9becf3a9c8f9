#pragma once

// The MPI calls that a thread is in. They decide whether a further call is recorded: it may be MPI's own, a
// callback's or a signal handler's, or follow a longjmp out of them.

#include "pmpi/scope.hpp"
#include "preload/runtime/mpi_depth.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

enum Name { standard_name, profiling_name };

class PollRun;

struct OpenCalls : MpiDepth {
    static constexpr uintptr_t without_enter = 1;  // a bit beside the caller's stack pointer

    // For each, the caller's stack pointer, by which a longjmp out of it shows.
    std::array<uintptr_t, 16> callers;
    PollRun* poll_run;

    uintptr_t& innermost() { return callers[depth - 1]; }
};

// Lasts while a recorded call runs, the tracer's work before and after it included.
class OpenCall {
public:
    [[gnu::always_inline]] OpenCall(Thread& thread, Caller caller, bool enters_first)
        : calls_(thread.state<OpenCalls>()) {
        calls_.callers[calls_.depth % calls_.callers.size()] =
            caller.stack | (enters_first ? 0 : OpenCalls::without_enter);
        ++calls_.depth;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    OpenCall(const OpenCall&) = delete;
    [[gnu::always_inline]] ~OpenCall() {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        --calls_.depth;
    }

private:
    OpenCalls& calls_;
};

Thread* recorder_for_unusual(const Function& function, Name name, Caller caller) noexcept;

// Null if the call is not the application's own, or nothing is being traced.
[[gnu::always_inline]] inline Thread* recorder_for(const Function& function, Name name, Caller caller) {
    Thread* thread = Thread::current();
    if (thread != nullptr && thread->state<OpenCalls>().depth == 0 && thread->is_ready()) [[likely]]
        return thread;
    return recorder_for_unusual(function, name, caller);
}

// Whether a signal handler has made a call that could not be recorded.
inline std::atomic<bool> has_omitted_calls = false;

// Tells the journal of that. For MPI's end.
void define_omissions(journal::JournalWriter& journal);

}  // namespace rankscope::mpi
#pragma GCC visibility pop
