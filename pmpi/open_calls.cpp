#include "pmpi/open_calls.hpp"

#include <csignal>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/earlier_call.hpp"

namespace rankscope::mpi {
namespace {

// MPI's own I/O layer calls some functions by their standard names, but none of these. MVAPICH's does so with
// the large-count forms of sends and receives.
bool is_foreign_to_mpi_io(const Function& function) {
    const std::string_view name = function.region.name;
    if (name == "MPI_Ialltoall" || name == "MPI_Isend_c" || name == "MPI_Irecv_c") return false;
    return function.group == Group::point_to_point || function.group == Group::request ||
           function.group == Group::communicator || function.group == Group::collective;
}

// A call within a call comes from MPI itself, from a tool further down the chain, or from one of the
// application's callbacks. Only the last is recorded: its messages have their other halves elsewhere.
// A callback that ends in a tail call leaves MPI's own return address.
bool comes_from_callback(const Function& function, Name name, std::string_view module) {
    if (is_mpi_binding(module)) return true;
    if (name == profiling_name || is_back_end(module)) return false;
    return !is_mpi_itself(module) || is_foreign_to_mpi_io(function);
}

// The tracer may hold a lock, or be halfway through a record. Signals cannot be held back meanwhile: the
// kernel would hand them to one of MPI's own threads.
Thread* omit(Thread& thread, const Function& function) try {
    has_omitted_calls = true;
    if (std::string_view(function.region.name) != "MPI_Finalize") return nullptr;
    const Undisturbed undisturbed;
    thread.process().journal().define(journal::CallsOmitted{thread.now().ticks});
    thread.process().journal().define(journal::MpiFinished{});
    return nullptr;
} catch (const std::exception&) {
    return nullptr;
}

// A handler's own stack may lie above the frames that it has interrupted, and then looks like a jump.
bool is_on_signal_stack_without(uintptr_t frame) {
    stack_t stack{};
    return sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_ONSTACK) != 0 &&
           frame - reinterpret_cast<uintptr_t>(stack.ss_sp) >= stack.ss_size;
}

// Ends the calls that the application has left by longjmp. True if a signal interrupted the tracer in one
// that is still open.
bool end_abandoned_calls(Thread& thread, Caller caller) {
    EarlierCall earlier{};
    const journal::Time start = thread.now();
    thread.run_own_work_untimed([&] {
        for (auto& calls = thread.state<OpenCalls>(); calls.depth != 0; --calls.depth) {
            const uintptr_t stack = calls.innermost() & ~OpenCalls::without_enter;
            earlier = look_for_earlier_call(caller, stack, thread.process().modules());
            if (!earlier.is_abandoned) return;
            if (calls.innermost() == stack) thread.leave_abandoned_call();
        }
    });
    if (!earlier.tracer_interrupted) thread.record_own_time(start.ticks);
    return earlier.tracer_interrupted;
}

}  // namespace

Thread* recorder_for_unusual(const Function& function, Name name, Caller caller) noexcept {
    Thread* thread = Thread::current();
    if (thread == nullptr) {
        const std::string_view called = function.region.name;
        if (called.starts_with("MPI_Init") || called == "MPI_Session_init")
            Process::start(Process::Cause::mpi);
        return Thread::attach();
    }
    auto& calls = thread->state<OpenCalls>();
    const bool may_have_jumped =
        calls.depth != 0 && caller.stack >= (calls.innermost() & ~OpenCalls::without_enter);
    if (thread->is_in_own_work() && may_have_jumped && !is_on_signal_stack_without(calls.innermost())) {
        own_work_was_abandoned = true;
        thread->process().stop_recording();
    }
    if (thread->is_in_own_work() || thread->is_recording()) return omit(*thread, function);
    if (calls.depth == 0) return thread->is_idle_worker() ? thread->with_safe_location() : thread;

    bool is_callback = false;
    thread->run_own_work_untimed([&] {
        is_callback =
            comes_from_callback(function, name, thread->process().modules().name_at(caller.return_address));
    });
    // Unwinding is too slow for the many calls that MPI, or another tool, makes within each of the
    // application's.
    if (!is_callback && !may_have_jumped) return nullptr;
    if (end_abandoned_calls(*thread, caller)) return omit(*thread, function);
    if (calls.depth == 0) return recorder_for(function, name, caller);
    return is_callback && calls.depth < calls.callers.size() ? thread : nullptr;
}

void define_omissions(journal::JournalWriter& journal) {
    if (has_omitted_calls) journal.define(journal::CallsOmitted{0});
}

}  // namespace rankscope::mpi
