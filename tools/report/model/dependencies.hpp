#pragma once

#include "tools/report/model/operations.hpp"

// What a replay needs of each rank's master thread: its calls, and what each of them could not end without.
namespace rankscope::report {

// A call to MPI or on a file, or the end of a parallel region, which has no length.
struct TimedCall {
    Ticks start;
    Ticks end;
    uint64_t step_and_row;

    static constexpr unsigned row_bits = 20;

    uint64_t step() const { return step_and_row >> row_bits; }
    uint32_t row() const { return step_and_row % (1U << row_bits); }
};

// Unlike a Wait, it is noted even if the call did not have to wait, as it may have to in a replay.
struct Dependency {
    enum Kind : uint8_t {
        sender,    // of a message, or whoever else the call needs something from
        receiver,  // of a send that blocks
        all,  // the members of a communicator, each of which is in the same operation until the last comes
    };

    uint64_t step_and_kind;
    Ticks time;       // at which the source, or the last member, began its call
    uint64_t source;  // a location, or for `all` the communicator

    static constexpr unsigned kind_bits = 2;

    uint64_t step() const { return step_and_kind >> kind_bits; }
    Kind kind() const { return static_cast<Kind>(step_and_kind % (1U << kind_bits)); }
};

}  // namespace rankscope::report
