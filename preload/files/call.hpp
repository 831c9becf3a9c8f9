#pragma once

#include "preload/files/descriptors.hpp"
#include "preload/files/small_calls.hpp"
#include "preload/files/stack_room.hpp"
#include "preload/runtime/mpi_depth.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::files {

using Operation = journal::IoOperation;

// One call of the application's. It is left out if it is MPI's or the tracer's, is on no file, has little
// stack left, or comes from a signal handler. Nothing is held during the real call, which may never return.
// Nothing changes errno.
class Call {
public:
    Call(const Region& region, Caller caller) : region_(region), caller_(caller) {}

    enum Size : bool { may_be_long, small };
    enum Library : bool { posix, stdio };

    // One of these three comes before the real call.
    void begin(int descriptor, Library library, Size size) {
        handle_ = descriptors::handle_of(descriptor);
        if (handle_ == descriptors::not_a_file) return;
        Thread* thread = handle_ != descriptors::unknown ? recorder() : identify(descriptor, library);
        if (thread != nullptr) record_begin(*thread, opens_ ? may_be_long : size);
    }
    void begin_on_path(const char* path, Size size);
    void begin_closing(int descriptor);

    void end(Operation operation, uint64_t bytes = 0) {
        if (thread_ == nullptr) return;
        const Thread::Recording recording(*thread_);
        if (folded_since_ == 0) return write_end(operation, bytes);
        small_calls(*thread_).add(*thread_, {site_, handle_}, caller_.return_address, operation,
                                  folded_since_, bytes);
    }
    void end_opening(int descriptor, Library library);

    // In place of all those, for a character that stdio's buffer takes or gives. False if that will not do.
    bool count_buffered_character(int descriptor) const;

private:
    static SmallCalls& small_calls(Thread& thread) { return *thread.state<ThreadState>().small_calls; }

    static Thread* ready_recorder() {
        Thread* thread = Thread::current();
        return thread != nullptr && thread->is_ready() && thread->state<MpiDepth>().depth == 0 ? thread
                                                                                               : nullptr;
    }

    Thread* recorder() const {
        Thread* thread = ready_recorder();
        if (thread != nullptr) [[likely]]
            return stack_room.holds(caller_.stack) ? thread : nullptr;
        return new_recorder();
    }

    // A small call's way is inline, since a system call leaves the CPU nothing to overlap the tracer's work
    // with.
    void record_begin(Thread& thread, Size size) {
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
        write_begin();
    }

    Thread* new_recorder() const;
    // Gives a descriptor its handle, and the recorder if it is a file's.
    Thread* identify(int descriptor, Library library);
    void write_begin();
    void write_end(Operation operation, uint64_t bytes);
    void write_end_at(journal::Time time, Operation operation, uint64_t bytes);

    const Region& region_;
    Caller caller_;
    Thread* thread_ = nullptr;  // null if the call is left out
    uint64_t folded_since_ = 0;
    uint32_t site_ = 0;
    uint32_t handle_ = journal::no_io_handle;
    bool opens_ = false;
};

// For a descriptor that a call which is not recorded has made or replaced.
void release(int descriptor);

}  // namespace rankscope::files
#pragma GCC visibility pop
