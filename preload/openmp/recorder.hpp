#pragma once

// Records OpenMP's constructs, for whichever runtime runs them.

#include "preload/openmp/regions.hpp"
#include "preload/openmp/thread_state.hpp"
#include "writers/journal/records/openmp.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::openmp {

// Whether the config asks for tasks and locks. It is false until the first parallel region or task.
extern std::atomic<bool> full_detail;

// Each of these gives null if the construct is not to be recorded.
// Only a parallel region or a task starts a trace: a lock or an orphaned loop alone is no OpenMP program.
Thread* start_recorder();
inline Thread* recorder() {
    Thread* thread = Thread::attach();
    return thread != nullptr && !thread->is_in_own_work() ? thread : nullptr;
}
inline Thread* detail_recorder() {
    Thread* thread = full_detail.load(std::memory_order_relaxed) ? recorder() : nullptr;
    // A worker that is done with its team, and now perhaps exiting, may have a successor at its location.
    const bool is_idle =
        thread != nullptr && state(*thread).member.arrived && state(*thread).member.running_tasks == 0;
    return is_idle ? nullptr : thread;
}
Thread* start_task_recorder();
inline Thread* task_recorder() {
    Thread* thread = detail_recorder();
    return thread != nullptr ? thread : start_task_recorder();
}

inline void enter(Thread& thread, uint32_t site) {
    const Thread::Recording recording(thread);
    thread.write(journal::Enter{thread.boundary(), site});
}

inline void leave(Thread& thread) {
    const Thread::Recording recording(thread);
    thread.write(journal::Leave{thread.boundary()});
}

// Teams. `fork` completes `team`, and returns a copy that lasts until the join, or null.
const Team* fork(Thread& master, Team team, uint32_t requested_threads);
Thread* begin(const Team& team, uint32_t number, uint32_t size);
void arrive(Thread& thread);
void join(Thread& master);
// For a runtime that reports the end of a region on its own: whether that one must be joined.
bool ends_recorded_fork(Thread& master);

// Loops, sections and single. Not all of them report their end, so the next one or a barrier ends them too.
journal::Time begin_work(Thread& thread, uint32_t site);
void begin_single_block(Thread& thread, journal::Time time);
void end_work(Thread& thread, journal::Time time);
void end_work(Thread& thread);
void enter_barrier(Thread& thread, uint32_t site);

// OMPT leaves a tool 64 bits for a task, and these are the generation's.
inline constexpr int generation_bits = 26;

struct Task {
    uint32_t site;
    journal::TaskId id;
};

// The caller of this and of `created` holds a Thread::Recording.
[[gnu::always_inline]] inline Task create_task(Thread& thread, journal::Time time, uint32_t creation_site,
                                               bool may_vanish = false) {
    uint32_t& generation = thread.location().tasks_created;
    if (++generation == 1U << generation_bits) generation = 1;
    thread.write(journal::TaskCreate{time, creation_site, generation, may_vanish});
    return {creation_site + 1, {thread.location().id, generation}};
}

[[gnu::always_inline]] inline Task create_task_now(Thread& thread, uint32_t creation_site,
                                                   bool may_vanish = false) {
    const Thread::Recording recording(thread);
    return create_task(thread, thread.now(), creation_site, may_vanish);
}

// For a task that is to be recorded as created when it starts.
inline Task uncreated_task(uint32_t creation_site) {
    return {creation_site + 1, {}};
}

[[gnu::always_inline]] inline Task created(Thread& thread, journal::Time time, Task task) {
    return task.id.generation != 0 ? task : create_task(thread, time, task.site - 1);
}

[[gnu::always_inline]] inline Task begin_task(Thread& thread, Task task) {
    const Thread::Recording recording(thread);
    const journal::Time time = thread.boundary();
    task = created(thread, time, task);
    thread.write(journal::TaskBegin{time, task.site, task.id});
    ++state(thread).member.running_tasks;
    return task;
}

[[gnu::always_inline]] inline void end_task(Thread& thread, bool completed) {
    const Thread::Recording recording(thread);
    thread.write(journal::TaskEnd{thread.boundary(), completed});
    --state(thread).member.running_tasks;
}

// Locks, and critical and ordered sections. `site` is that of `region`; `lock` is the object's address.
void request_lock(Thread& thread, const Region& region, uint32_t site);
void acquire_lock(Thread& thread, const Region& region, uint32_t site, uintptr_t lock);
void release_lock(Thread& thread, const Region& region, Caller caller, uintptr_t lock);

}  // namespace rankscope::openmp
#pragma GCC visibility pop
