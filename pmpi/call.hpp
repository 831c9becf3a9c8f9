#pragma once

#include "pmpi/communicators.hpp"
#include "preload/runtime/thread.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// One recorded call, from its Enter to its Leave.
//
// A function's *body* is a callable (Call&, real function, its arguments...) that makes the real call and
// records what it did. Bodies look at types and arrays only after success, when MPI has vouched for them.
class Call {
public:
    Call(Thread& thread, const Region& region, Caller caller);
    Call(const Call&) = delete;
    ~Call();

    // When the real call returned. The clock is read once, at the first use.
    [[gnu::always_inline]] journal::Time returned() {
        if (returned_.ticks == 0) returned_ = thread_.boundary();
        return returned_;
    }

    template <typename Record>
    [[gnu::always_inline]] void record(Record record) {
        thread_.write(record);
    }

    // For a record that begins or ends a request. The converter follows requests from thread to thread.
    template <typename Record>
    [[gnu::always_inline]] void record_request(Record record) {
        thread_.location().stream.header().uses_requests = 1;
        thread_.write(record);
    }

    // Before a call that may block, so that a run that hangs shows whom each rank is waiting for.
    void awaits(const Communicator& communicator, int32_t peer) {
        thread_.location().stream.header().awaited = {entered_.ticks, communicator.id, peer};
    }

    Thread& thread() { return thread_; }

private:
    Thread& thread_;
    journal::Time entered_{};
    journal::Time returned_{};
};

// The body of a function that moves no data.
inline constexpr auto timed = [](Call&, auto real, auto... arguments) { return real(arguments...); };

// The argument that stands `distance` places before the last.
template <size_t distance, typename... Arguments>
auto from_end(Arguments... arguments) {
    return std::get<sizeof...(Arguments) - 1 - distance>(std::tuple(arguments...));
}

}  // namespace rankscope::mpi
#pragma GCC visibility pop
