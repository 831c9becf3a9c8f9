#pragma once

// Which calls are recorded: by function, by time and by rank.

#include <atomic>

#include "config/mpi.hpp"
#include "preload/runtime/thread.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

using Group = config::Mpi::Group;

// What becomes of a call, from most kept to least.
enum class Treatment : uint8_t {
    recorded,
    anonymous,  // excluded, but other calls need its messages, so it may show as "MPI (excluded call)"
    paused,     // recording is off and will come on again, so its messages are kept for matching later ones
    dropped
};

// One row of the table.
struct Function {
    Region region;
    Group group;
    Treatment treatment = Treatment::recorded;
    // By Name. MPI_X goes on to the next MPI_X, so that another preloaded tool still sees it.
    void* next[2] = {};
};

namespace scope {

// Whether recording is or may go off. If not, a call need not ask.
inline std::atomic<bool> is_restricted = false;

Treatment configured_treatment(const Function& function);
Treatment restricted_treatment(Thread& thread, const Function& function) noexcept;

[[gnu::always_inline]] inline Treatment treatment(Thread& thread, const Function& function) {
    if (is_restricted.load(std::memory_order_relaxed)) [[unlikely]]
        return restricted_treatment(thread, function);
    return function.treatment;
}

// When MPI_Init returns.
void start(Thread& thread, uint32_t rank, uint32_t ranks);
// After MPI_Init's Leave, since recording may be off from there on.
void announce_start(Thread& thread) noexcept;
void set_paused(Thread* thread, bool paused) noexcept;

}  // namespace scope

}  // namespace rankscope::mpi
#pragma GCC visibility pop
