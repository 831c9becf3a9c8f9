#include "preload/files/call.hpp"

#include "preload/runtime/signal_handler.hpp"

namespace rankscope::files {
namespace {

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

// A child of vfork shares the table of descriptors with its parent, but not the descriptors.
bool is_traced_process() {
    const Process* process = Process::running();
    return process != nullptr && process->is_caller();
}

}  // namespace

Thread* Call::new_recorder() const {
    return may_prepare(caller_) ? prepare_recorder() : nullptr;
}

Thread* Call::identify(int descriptor, Library library) {
    if (!may_prepare(caller_)) return nullptr;
    handle_ = descriptors::identify(descriptor, library == stdio, prepare_recorder);
    opens_ = handle_ != descriptors::not_a_file;
    return opens_ ? recorder() : nullptr;
}

void Call::write_begin() {
    thread_->write(journal::IoBegin{thread_->boundary(), site_});
}

void Call::begin_on_path(const char* path, Size size) {
    if (!descriptors::may_be_a_file(path) || !is_traced_process()) return;
    if (Thread* thread = recorder()) record_begin(*thread, size);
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

void Call::end_opening(int descriptor, Library library) {
    descriptors::forget(descriptor);
    if (thread_ == nullptr) return;
    const Thread::Recording recording(*thread_);
    // Only now is it known to be a pipe. The wait for its other end is no time on files.
    if (descriptors::is_a_pipe(descriptor)) {
        const uint64_t began = thread_->location().stream.latest_time();
        return write_end_at(began != 0 ? journal::Time{began} : thread_->now(), Operation::none, 0);
    }
    const journal::Time returned = thread_->boundary();
    if (descriptors::handle_of(descriptor) == descriptors::unknown) {
        const uint32_t handle = descriptors::identify(descriptor, library == stdio, Thread::current);
        opens_ = handle != descriptors::not_a_file;
        if (opens_) handle_ = handle;
    }
    write_end_at(returned, Operation::none, 0);
}

void Call::write_end(Operation operation, uint64_t bytes) {
    write_end_at(thread_->boundary(), operation, bytes);
}

void Call::write_end_at(journal::Time time, Operation operation, uint64_t bytes) {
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
