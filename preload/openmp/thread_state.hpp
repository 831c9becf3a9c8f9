#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "preload/phases/recorder.hpp"
#include "preload/runtime/thread.hpp"

namespace rankscope::openmp {

// All that a worker needs to know of its team. Workers only read it.
struct Team {
    void* reductions = nullptr;  // libgomp looks for these in the first word
    void* data = nullptr;        // the body's argument
    Construct construct;
    uint32_t site = 0;
    uint32_t master = 0;
    uint32_t level = 0;
    uint32_t copy = 0;             // of libgomp
    bool has_worksharing = false;  // it is combined with a loop or sections
    bool is_league = false;
    const phases::Phase* phase = nullptr;  // the master's

    bool operator==(const Team&) const = default;
};

// A thread's state in its innermost team.
struct Member {
    Construct construct;
    uint32_t work_site = 0;
    uint32_t unrecorded_forks = 0;
    uint32_t running_tasks = 0;
    uint8_t open_work_regions = 0;
    bool in_team = false;
    bool in_league = false;
    bool arrived = false;
};

// What a master keeps from a fork to its join.
struct Fork {
    alignas(128) Team team;
    alignas(128) Member outer;
};

struct ThreadState {
    static constexpr Source::Id source = Source::openmp;

    Member member;
    std::vector<std::unique_ptr<Fork>> forks;  // by level
    uint32_t open_forks = 0;
    // Under OMPT: the tasks on this thread's stack. The last `member.running_tasks` are of its team.
    std::vector<uint64_t> tasks;
    // Under OMPT: the lock or section that the thread has asked for.
    const Region* requested = nullptr;
    uint32_t requested_site = 0;
};

inline ThreadState& state(Thread& thread) {
    return thread.state<ThreadState>();
}

}  // namespace rankscope::openmp
