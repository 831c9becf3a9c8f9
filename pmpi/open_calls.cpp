#include "pmpi/open_calls.hpp"

#include "preload/runtime/unwind.hpp"

namespace rankscope::mpi {
namespace {

std::atomic<bool> has_omitted = false;

uintptr_t innermost_caller(const Thread& thread) {
    return thread.mpi_callers[thread.open_mpi_calls() - 1] & ~OpenCall::without_enter;
}

// The tracer may hold a lock, or be halfway through a record. Signals cannot be held back meanwhile: the
// kernel would hand them to one of MPI's own threads.
Thread* omit(Thread& thread, const Function& function) try {
    has_omitted = true;
    if (std::string_view(function.region.name) != "MPI_Finalize") return nullptr;
    const Undisturbed undisturbed;
    define_omissions(thread.process().journal());
    thread.process().journal().define(journal::MpiFinished{});
    return nullptr;
} catch (const std::exception&) {
    return nullptr;
}

// Ends those that the application has left by longjmp. True if the tracer was interrupted in one that is
// open.
bool end_abandoned_calls(Thread& thread, Caller caller) {
    EarlierCall earlier{};
    thread.off_the_hot_path([&] {
        for (; thread.open_mpi_calls() != 0; --thread.mpi_depth) {
            earlier = look_for_earlier_call(caller, innermost_caller(thread), thread.process().modules());
            if (!earlier.is_abandoned) return;
            if (thread.mpi_callers[thread.open_mpi_calls() - 1] == innermost_caller(thread))
                thread.leave_abandoned_call();
        }
    });
    return earlier.tracer_interrupted;
}

}  // namespace

Thread* admit_among_open_calls(const Function& function, Name name, Caller caller) noexcept {
    Thread* thread = Thread::current();
    if (thread == nullptr) return admit_unusual(function, name, caller);
    const bool may_have_jumped = thread->open_mpi_calls() != 0 && caller.stack >= innermost_caller(*thread);
    if (thread->is_in_own_work()) {
        if (may_have_jumped) thread->process().journal().stop(journal::Stop::interrupted, 0);
        return omit(*thread, function);
    }
    if (thread->open_mpi_calls() == 0) return admit_unusual(function, name, caller);

    // Unwinding is too slow for the many calls that MPI, or another tool, makes within each of the
    // application's.
    const bool is_applications = admit_unusual(function, name, caller) != nullptr;
    if (!is_applications && !may_have_jumped) return nullptr;
    if (end_abandoned_calls(*thread, caller)) return omit(*thread, function);
    if (thread->open_mpi_calls() == 0) return admit(function, name, caller);
    return is_applications && thread->open_mpi_calls() < thread->mpi_callers.size() ? thread : nullptr;
}

void define_omissions(journal::JournalWriter& journal) {
    if (has_omitted) journal.define(journal::CallsOmitted{});
}

}  // namespace rankscope::mpi
