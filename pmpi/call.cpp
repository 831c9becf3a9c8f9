#include "pmpi/call.hpp"

namespace rankscope::mpi {

[[gnu::flatten]] Call::Call(Thread& thread, const Function& function, Caller caller) : thread_(thread) {
    beginning_ = begin(thread, function, caller, [&] { return thread.boundary(); });
    ++thread.mpi_depth;
    if (beginning_.treatment == Treatment::shown) [[likely]]
        enter();
}

Call::Call(Thread& thread, const Beginning& beginning) : thread_(thread), beginning_(beginning) {
    ++thread.mpi_depth;
    if (beginning.treatment == Treatment::shown) enter();
}

Call::~Call() {
    if (has_entered_) thread_.write(journal::Leave{returned()});
    --thread_.mpi_depth;
}

void Call::enter() {
    thread_.write(journal::Enter{beginning_.time, beginning_.site});
    has_entered_ = true;
}

void Call::note_omission() {
    static std::atomic<bool> noted = false;
    if (!noted.load(std::memory_order_relaxed) && !noted.exchange(true))
        thread_.write(journal::MessageOmitted{});
}

}  // namespace rankscope::mpi
