#pragma once

// The part of the OpenMP tool interface that rankscope uses. The standard fixes these types and numbers, so
// the build needs no omp-tools.h.

#include <cstdint>

#pragma GCC visibility push(hidden)
namespace rankscope::openmp::ompt {

union Data {
    uint64_t value;
    const void* pointer;
};

enum class Event : int {
    parallel_begin = 3,
    parallel_end = 4,
    task_create = 5,
    task_schedule = 6,
    implicit_task = 7,
    sync_region_wait = 16,
    mutex_released = 17,
    work = 20,
    masked = 21,
    mutex_acquire = 26,
    mutex_acquired = 27,
    nest_lock = 28,
};

enum class Endpoint : int { begin = 1, end };

enum class Sync : int {
    barrier = 1,
    implicit_barrier,
    explicit_barrier,
    implementation_barrier,
    taskwait,
    taskgroup,
    reduction,
    workshare_barrier,
    parallel_barrier,
    teams_barrier,
};

enum class Work : int {
    loop = 1,
    sections,
    single_executor,
    single_other,
    workshare,
    distribute,
    taskloop,
    scope,
    static_loop = 10,
    dynamic_loop,
    guided_loop,
    other_loop,
};

enum class Mutex : int { lock = 1, test_lock, nest_lock, test_nest_lock, critical, atomic, ordered };

enum class TaskStatus : int {
    complete = 1,
    yield,
    cancel,
    detach,
    early_fulfill,
    late_fulfill,
    switched,
    taskwait_complete,
};

enum Flag : unsigned {
    explicit_task = 0x4,
    target_task = 0x8,
    taskwait_task = 0x10,
    undeferred_task = 0x08000000,
    untied_task = 0x10000000,
    league = 0x40000000,
};

struct Frame {
    Data exit;  // null once the task's own code has returned
    Data enter;
    int exit_flags;
    int enter_flags;
};

using GetTaskInfo = int (*)(int ancestor, int* flags, Data** task, Frame** frame, Data** parallel,
                            int* thread);
using Lookup = void* (*)(const char* name);

struct Tool {
    int (*initialize)(Lookup lookup, int initial_device, Data* tool);
    void (*finalize)(Data* tool);
    Data data;
};

Tool* start_tool(unsigned openmp_version, const char* runtime_version);

}  // namespace rankscope::openmp::ompt
#pragma GCC visibility pop
