#pragma once

// Records parallel regions, for whichever runtime runs them.

#include "preload/runtime/thread.hpp"
#include "writers/journal/records_openmp.hpp"

namespace rankscope::openmp {

inline constexpr Region closing_barrier{"!$omp implicit barrier", OTF2_PARADIGM_OPENMP,
                                        OTF2_REGION_ROLE_IMPLICIT_BARRIER, true};
inline constexpr Region parallel{"!$omp parallel", OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_PARALLEL, true,
                                 &closing_barrier};

// All that a worker needs to know of its team. Workers only read it.
struct Team {
    uint32_t site;
    uint32_t master;
    uint32_t level;
};

inline Team fork(Thread& master, Caller caller, const void* body, uint32_t requested_threads) {
    const uint32_t site = master.site(parallel, caller, body);
    master.write(journal::Fork{master.now(), requested_threads});
    return {site, master.location().id, master.location().open_forks++};
}

// Null if this thread cannot be recorded.
inline Thread* begin(const Team& team, uint32_t number, uint32_t size) {
    Thread* thread =
        number == 0 ? Thread::current() : Thread::attach_as_worker({team.master, team.level, number});
    if (thread != nullptr) thread->write(journal::TeamBegin{thread->boundary(), team.site, size});
    return thread;
}

inline void arrive(Thread& thread) {
    thread.write(journal::TeamArrive{thread.boundary()});
}

inline void join(Thread& master) {
    master.write(journal::Join{master.boundary()});
    --master.location().open_forks;
}

}  // namespace rankscope::openmp
