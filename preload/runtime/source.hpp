#pragma once

#include "preload/runtime/region.hpp"

namespace rankscope {

class Thread;

// A source of events, such as MPI or OpenMP, keeps its state of each thread in `Thread::state`. These are the
// runtime's questions about that state. A source leaves out those that do not concern it.
struct Source {
    enum Id { mpi, openmp, files, phases, count };

    // A source in another library may be loaded after threads exist. These two are not for it, so its state
    // must be valid as all zeros.
    void (*create_state)(Thread&) = [](Thread&) {};
    void (*destroy_state)(Thread&) = [](Thread&) {};
    // Whether it works for a team, so that no other thread can take its location.
    bool (*is_in_team)(Thread&) = [](Thread&) { return false; };
    // The construct whose code it runs, if any.
    Construct (*construct)(Thread&) = [](Thread&) { return Construct{}; };
};

// A source defines one of these, at namespace scope.
struct SourceRegistration {
    SourceRegistration(Source::Id id, const Source& source) noexcept;
};

}  // namespace rankscope
