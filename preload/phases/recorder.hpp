#pragma once

// Records phases, whichever interface names them. However a program uses those, the records nest.

#include "preload/runtime/thread.hpp"

namespace rankscope::phases {

struct Phase;

// An end belongs to the thread's latest begin with the same key, so that libraries do not end each other's
// phases.
struct Key {
    enum Kind : uint8_t {
        own,
        pcontrol,
        kokkos_region,
        kokkos_kernel,
        nvtx_stack,
        nvtx_id,
        roctx_stack,
        roctx_id
    };
    Kind kind;
    uint64_t detail = 0;  // the domain of a stack, a range's id, or the hash of a name

    bool operator==(const Key&) const = default;
    // If so, any thread may end it.
    bool is_id() const { return kind == nvtx_id || kind == roctx_id; }
};

// The first phase starts a trace, as the first parallel region does.
void begin(Key key, const char* name) noexcept;
void end(Key key) noexcept;

// False if MPI_Pcontrol does not name phases, or not with this level.
bool take_pcontrol(int level, const char* name) noexcept;

struct OpenPhases {
    static constexpr Source::Id source = Source::phases;
    static constexpr size_t most = 64;

    struct Entry {
        Key key;
        const Phase* phase;  // if it is not recorded, the enclosing one
        bool is_recorded;
    };

    std::unique_ptr<Entry[]> entries;  // the outermost first
    uint32_t depth = 0;
    const Phase* masters = nullptr;  // on a worker: the phase in which its team was forked
    uint64_t too_deep = 0;           // those beyond `most`
    uint64_t ends_seen = 0;          // of the ranges that other threads have ended
    bool is_in_other_tool = false;

    // Null outside all phases.
    const Phase* innermost() const { return depth != 0 ? entries[depth - 1].phase : masters; }
};

inline const Phase* current(Thread& thread) {
    return thread.state<OpenPhases>().innermost();
}

void record_masters_phase(Thread& worker, journal::Time time, const Phase& phase);

// For a worker, just before it records the beginning of its team.
inline void join_team(Thread& worker, journal::Time time, const Phase* masters) {
    auto& open = worker.state<OpenPhases>();
    open.too_deep = open.depth = 0;
    open.masters = masters;
    if (masters != nullptr) record_masters_phase(worker, time, *masters);
}

}  // namespace rankscope::phases
