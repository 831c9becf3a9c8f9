#include "preload/files/call.hpp"

#include "preload/files/small_calls.hpp"
#include "preload/files/stack_room.hpp"
#include "preload/runtime/mpi_depth.hpp"
#include "preload/runtime/signal_handler.hpp"

namespace rankscope::files {
namespace {

SmallCalls& small_calls(Thread& thread) {
    return *thread.state<ThreadState>().small_calls;
}

[[gnu::always_inline]] inline Thread* ready_recorder() {
    Thread* thread = Thread::current();
    return thread != nullptr && thread->is_ready() && thread->state<MpiDepth>().depth == 0 ? thread : nullptr;
}

// Whether the thread may be given a recorder, or a descriptor its handle.
bool may_prepare(const Caller& caller) {
    stack_room.try_to_find_bounds(caller.stack);
    if (!stack_room.holds(caller.stack)) return false;
    Thread* thread = Thread::current();
    const bool is_busy = thread != nullptr && (thread->is_in_own_work() || thread->is_recording() ||
                                               thread->state<MpiDepth>().depth != 0);
    return !is_busy && !allows_only_signal_safe_calls();
}

Thread* prepare_recorder() {
    Thread* thread = Thread::attach();
    return thread != nullptr && thread->is_idle_worker() ? thread->with_safe_location() : thread;
}

[[gnu::always_inline]] inline Thread* recorder(const Caller& caller) {
    Thread* thread = ready_recorder();
    if (thread != nullptr) [[likely]]
        return stack_room.holds(caller.stack) ? thread : nullptr;
    return may_prepare(caller) ? prepare_recorder() : nullptr;
}

// A child of vfork shares the table of descriptors with its parent, but not the descriptors.
bool is_traced_process() {
    const Process* process = Process::running();
    return process != nullptr && process->is_caller();
}

}  // namespace

[[gnu::always_inline]] inline void Call::record_begin(Thread& thread, Size size) {
    const Thread::Recording recording(thread);
    site_ = thread.site(region_, caller_);
    if (site_ == PathCache::unknown) [[unlikely]]
        return;
    thread_ = &thread;
    if (const SmallCalls& calls = small_calls(thread);
        size == small && calls.are_last_in(thread.location().stream)) {
        const uint64_t now = thread.now().ticks;
        if (calls.may_take_call_at(now)) [[likely]]
            return void(folded_since_ = now);
    }
    thread.write(journal::IoBegin{thread.boundary(), site_});
}

void Call::begin_on_file(int descriptor, Library library, Size size) {
    if (handle_ == descriptors::unknown) [[unlikely]] {
        if (!may_prepare(caller_)) return;
        handle_ = descriptors::identify(descriptor, library == stdio, prepare_recorder);
        if (handle_ == descriptors::not_a_file) return;
        opens_ = true;
        size = may_be_long;
    }
    if (Thread* thread = recorder(caller_)) record_begin(*thread, size);
}

void Call::begin_on_path(const char* path, Size size) {
    if (!descriptors::may_be_a_file(path) || !is_traced_process()) return;
    if (Thread* thread = recorder(caller_)) record_begin(*thread, size);
}

// Another thread may get the same number as soon as the real call has closed it.
void Call::begin_closing(int descriptor) {
    if (descriptors::handle_of(descriptor) == descriptors::unknown || !is_traced_process()) return;
    begin(descriptor, posix, may_be_long);
    descriptors::forget(descriptor);
}

void release(int descriptor) {
    if (descriptors::handle_of(descriptor) != descriptors::unknown && is_traced_process())
        descriptors::forget(descriptor);
}

void Call::record_end(Operation operation, uint64_t bytes) {
    const Thread::Recording recording(*thread_);
    if (folded_since_ == 0) return write_end(thread_->boundary(), operation, bytes);
    small_calls(*thread_).add(*thread_, {site_, handle_}, caller_.return_address, operation, folded_since_,
                              bytes);
}

void Call::end_opening(int descriptor, Library library) {
    descriptors::forget(descriptor);
    if (thread_ == nullptr) return;
    const Thread::Recording recording(*thread_);
    // Only now is it known to be a pipe. The wait for its other end is no time on files.
    if (descriptors::is_a_pipe(descriptor)) {
        const uint64_t began = thread_->location().stream.latest_time();
        return write_end(began != 0 ? journal::Time{began} : thread_->now(), Operation::none, 0);
    }
    const journal::Time returned = thread_->boundary();
    if (descriptors::handle_of(descriptor) == descriptors::unknown) {
        const uint32_t handle = descriptors::identify(descriptor, library == stdio, Thread::current);
        opens_ = handle != descriptors::not_a_file;
        if (opens_) handle_ = handle;
    }
    write_end(returned, Operation::none, 0);
}

void Call::write_end(journal::Time time, Operation operation, uint64_t bytes) {
    thread_->write(journal::IoEnd{time, site_, operation, opens_, handle_, bytes});
    small_calls(*thread_).begin(thread_->location().stream, time.ticks);
}

bool Call::count_buffered_character(int descriptor) const {
    const uint32_t handle = descriptors::handle_of(descriptor);
    if (handle == descriptors::not_a_file) return true;
    Thread* thread = ready_recorder();
    if (thread == nullptr) return false;
    const Thread::Recording recording(*thread);
    const SmallCalls& calls = small_calls(*thread);
    return calls.are_last_in(thread->location().stream) && calls.add_untimed(caller_.return_address, handle);
}

}  // namespace rankscope::files
