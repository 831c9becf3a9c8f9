#pragma once

// The MPI calls that a thread is in, and what happens when a signal handler or longjmp cuts across them.

#include "pmpi/admission.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// Lasts while an admitted call runs, the tracer's work before and after it included.
class OpenCall {
public:
    static constexpr uintptr_t without_enter = 1;  // a bit beside the caller's stack pointer

    [[gnu::always_inline]] OpenCall(Thread& thread, Caller caller, bool enters_first) : thread_(thread) {
        thread.mpi_callers[thread.mpi_depth % thread.mpi_callers.size()] =
            caller.stack | (enters_first ? 0 : without_enter);
        ++thread.mpi_depth;
        std::atomic_signal_fence(std::memory_order_seq_cst);
    }
    OpenCall(const OpenCall&) = delete;
    [[gnu::always_inline]] ~OpenCall() {
        std::atomic_signal_fence(std::memory_order_seq_cst);
        --thread_.mpi_depth;
    }

private:
    Thread& thread_;
};

Thread* admit_among_open_calls(const Function& function, Name name, Caller caller) noexcept;

// The recorder for a call, or null if the call is not the application's own, or nothing is being traced.
[[gnu::always_inline]] inline Thread* admit(const Function& function, Name name, Caller caller) {
    Thread* thread = Thread::current();
    if (thread != nullptr && thread->mpi_depth == 0 && !thread->is_in_own_work()) [[likely]]
        return thread;
    return admit_among_open_calls(function, name, caller);
}

// Tells the journal if signal handlers have made calls that could not be recorded. For MPI's end.
void define_omissions(journal::JournalWriter& journal);

}  // namespace rankscope::mpi
#pragma GCC visibility pop
