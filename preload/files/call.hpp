#pragma once

#include "preload/files/descriptors.hpp"
#include "preload/runtime/region.hpp"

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
        if (handle_ != descriptors::not_a_file) begin_on_file(descriptor, library, size);
    }
    void begin_on_path(const char* path, Size size);
    void begin_closing(int descriptor);

    void end(Operation operation, uint64_t bytes = 0) {
        if (thread_ != nullptr) record_end(operation, bytes);
    }
    void end_opening(int descriptor, Library library);

    // In place of all those, for a character that stdio's buffer takes or gives. False if that will not do.
    bool count_buffered_character(int descriptor) const;

private:
    void begin_on_file(int descriptor, Library library, Size size);
    void record_begin(Thread& thread, Size size);
    void record_end(Operation operation, uint64_t bytes);
    void write_end(journal::Time time, Operation operation, uint64_t bytes);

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
