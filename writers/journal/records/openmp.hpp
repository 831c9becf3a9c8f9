#pragma once

// OpenMP's records. A master writes Fork, TeamBegin, TeamArrive and Join. A worker writes only the middle
// two: its closing barrier ends at its master's Join. Other constructs are plain Enter and Leave records.

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

struct Fork {
    static constexpr uint8_t kind = 80;
    Time time;
    uint32_t site;
    uint32_t requested_threads;
    auto fields() { return std::tie(time, site, requested_threads); }
};

struct TeamBegin {
    static constexpr uint8_t kind = 81;
    Time time;
    uint32_t site;  // of the parallel region; the next one is its closing barrier
    uint32_t size;
    auto fields() { return std::tie(time, site, size); }
};

// The thread has reached the closing barrier.
struct TeamArrive {
    static constexpr uint8_t kind = 82;
    Time time;
    auto fields() { return std::tie(time); }
};

struct Join {
    static constexpr uint8_t kind = 83;
    Time time;
    auto fields() { return std::tie(time); }
};

// Each location numbers the tasks that it creates, from 1.
struct TaskId {
    uint32_t creator;  // a location
    uint32_t generation;
    auto fields() { return std::tie(creator, generation); }
};

struct TaskCreate {
    static constexpr uint8_t kind = 84;
    Time time;
    uint32_t site;  // of its creation; the next one is the task's own region
    uint32_t generation;
    bool may_vanish;  // if it is cancelled, no record will say so
    auto fields() { return std::tie(time, site, generation, may_vanish); }
};

// The task starts or resumes, on top of whatever the thread was doing.
struct TaskBegin {
    static constexpr uint8_t kind = 85;
    Time time;
    uint32_t site;
    TaskId task;
    auto fields() { return std::tie(time, site, task); }
};

// The thread returns from its innermost task.
struct TaskEnd {
    static constexpr uint8_t kind = 86;
    Time time;
    bool completed;  // an untied task may go on later, on any thread
    auto fields() { return std::tie(time, completed); }
};

// A task that is not running is over.
struct TaskDiscard {
    static constexpr uint8_t kind = 87;
    Time time;
    TaskId task;
    auto fields() { return std::tie(time, task); }
};

// Enters a region that LockAcquire must follow. If anything else does, this was a test that failed.
struct LockRequest {
    static constexpr uint8_t kind = 88;
    Time time;
    uint32_t site;
    auto fields() { return std::tie(time, site); }
};

struct LockAcquire {
    static constexpr uint8_t kind = 89;
    Time time;
    uint32_t lock;
    uint32_t unused;  // always 0, but part of the released format
    auto fields() { return std::tie(time, lock, unused); }
};

struct LockRelease {
    static constexpr uint8_t kind = 90;
    Time time;
    uint32_t lock;
    auto fields() { return std::tie(time, lock); }
};

using OpenMpRecords = Kinds<Fork, TeamBegin, TeamArrive, Join, TaskCreate, TaskBegin, TaskEnd, TaskDiscard,
                            LockRequest, LockAcquire, LockRelease>;

}  // namespace rankscope::journal
