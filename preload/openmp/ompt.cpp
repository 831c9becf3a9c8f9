// LLVM's and Intel's runtimes report their constructs through OMPT.
//
// The addresses that they pass are often null or their own, so a site is found from the stack, as an MPI
// call's is.

#include "preload/openmp/ompt.hpp"

#include "preload/openmp/hand_over.hpp"
#include "preload/openmp/recorder.hpp"

namespace rankscope::openmp::ompt {
namespace {

// A task is packed into its Data. That of an implicit task, or of one that is not recorded, is 0.
constexpr int site_bits = 21;
constexpr int creator_bits = 64 - generation_bits - site_bits;

uint64_t pack(Task task) {
    return (uint64_t{task.site} << creator_bits | task.id.creator) << generation_bits | task.id.generation;
}

Task unpack(uint64_t value) {
    auto take = [&](int bits) {
        return static_cast<uint32_t>(std::exchange(value, value >> bits) & ((1U << bits) - 1));
    };
    const uint32_t generation = take(generation_bits);
    const uint32_t creator = take(creator_bits);
    return {take(site_bits), {creator, generation}};
}

uint64_t innermost_task(Thread& thread) {
    return state(thread).member.running_tasks != 0 ? state(thread).tasks.back() : 0;
}

[[gnu::always_inline]] inline void pop_task(Thread& thread, bool completed) {
    end_task(thread, completed);
    state(thread).tasks.pop_back();
}

// libomp is silent when the last part of an untied task ends while another thread is still returning from
// an earlier part. That shows when a task further down acts again.
void return_to(Thread& thread, const Data* task) {
    while (innermost_task(thread) != 0 && innermost_task(thread) != task->value)
        [[unlikely]] pop_task(thread, false);
}

[[gnu::always_inline]] inline bool is_running(Thread& thread, uint64_t task) {
    const uint64_t* above = state(thread).tasks.data() + state(thread).tasks.size();
    for (uint32_t left = state(thread).member.running_tasks; left > 0; --left) {
        if (*--above == task) return true;
    }
    return false;
}

[[gnu::always_inline]] inline void push_task(Thread& thread, Data& task) {
    std::vector<uint64_t>& tasks = state(thread).tasks;
    if (tasks.size() == tasks.capacity()) [[unlikely]] {
        thread.off_the_hot_path([&] { tasks.reserve(2 * tasks.size() + 256); });
        if (tasks.size() == tasks.capacity()) return;
    }
    const Task given = unpack(task.value);
    const Task begun = begin_task(thread, given);
    if (given.id.generation == 0) task.value = pack(begun);
    tasks.push_back(task.value);
}

// A task's Data passes from thread to thread, and its memory from task to task.
struct TaskAccess {
    TaskAccess() { to_task.take(); }
    TaskAccess(const TaskAccess&) = delete;
    ~TaskAccess() {
        to_task.give();
        to_master.give();
    }
};

void on_parallel_begin(Data*, const void*, Data* parallel, unsigned requested, unsigned flags,
                       const void* address) {
    Thread* master = start_recorder();
    parallel->pointer = nullptr;
    // libomp wraps each team of a league in a parallel region of its own making.
    if (master != nullptr && !std::exchange(state(*master).member.in_league, false)) {
        const bool is_league = (flags & league) != 0;
        // A nested region's address may be the runtime's own, after a tail call.
        const Member& outer = state(*master).member;
        const Team team{
            .construct = outer.in_team ? outer.construct : Construct{reinterpret_cast<uintptr_t>(address)},
            .site = master->site(is_league ? regions::teams : regions::parallel, RANKSCOPE_CALLER),
            .is_league = is_league};
        parallel->pointer = fork(*master, team, requested);
    }
    to_workers.give();
    Thread* thread = Thread::current();
    if (parallel->pointer == nullptr && thread != nullptr) ++state(*thread).member.unrecorded_forks;
}

// The region's Data is not used: by now it may belong to another master's team.
void on_parallel_end(Data*, Data*, unsigned, const void*) {
    Thread* master = Thread::current();
    if (master == nullptr || !ends_recorded_fork(*master)) return;
    const Data implicit{};
    return_to(*master, &implicit);
    join(*master);
}

// A worker hears of the end only when it is next woken, and by then its location may have another user.
void on_implicit_task(Endpoint endpoint, Data* parallel, Data* task, unsigned size, unsigned number,
                      unsigned) {
    if (endpoint != Endpoint::begin) return;
    to_workers.take();
    const TaskAccess access;
    task->value = 0;
    if (parallel != nullptr && parallel->pointer != nullptr) {
        begin(*static_cast<const Team*>(parallel->pointer), number, size);
    }
}

// One for each copy of the runtime.
std::atomic<GetTaskInfo> task_queries[RANKSCOPE_MOST_OPENMP_COPIES];

bool has_returned(const Data* implicit_task) {
    for (const GetTaskInfo query : task_queries) {
        if (query == nullptr) break;
        Data* task = nullptr;
        Frame* frame = nullptr;
        query(0, nullptr, &task, &frame, nullptr, nullptr);
        if (task == implicit_task && frame != nullptr) return frame->exit.pointer == nullptr;
    }
    return false;
}

// Before OpenMP 5.1 all implicit barriers were of one kind.
bool closes_team(Thread& thread, Sync kind, const Data* task) {
    return kind == Sync::parallel_barrier || kind == Sync::teams_barrier ||
           (kind == Sync::implicit_barrier && state(thread).member.in_team && has_returned(task));
}

void on_wait(Sync kind, Endpoint endpoint, Data*, Data* task, const void*) {
    const bool awaits_tasks = kind == Sync::taskwait || kind == Sync::taskgroup;
    Thread* thread = awaits_tasks ? detail_recorder() : recorder();
    if (thread == nullptr || kind == Sync::reduction || (!awaits_tasks && state(*thread).member.arrived))
        return;
    if (endpoint == Endpoint::end) {
        if (task != nullptr) return_to(*thread, task);
        leave(*thread);
    } else if (awaits_tasks) {
        enter(*thread, thread->site(kind == Sync::taskwait ? regions::taskwait : regions::taskgroup,
                                    RANKSCOPE_CALLER));
    } else if (closes_team(*thread, kind, task)) {
        arrive(*thread);
    } else {
        const bool is_explicit = kind == Sync::barrier || kind == Sync::explicit_barrier;
        enter_barrier(*thread, thread->site(is_explicit ? regions::barrier : regions::implicit_barrier,
                                            RANKSCOPE_CALLER));
    }
}

const Region* region_of(Work kind) {
    if (kind == Work::loop || (kind >= Work::static_loop && kind <= Work::other_loop)) return &regions::loop;
    if (kind == Work::single_executor || kind == Work::single_other) return &regions::single;
    if (kind == Work::taskloop) return &regions::taskloop;
    return kind == Work::sections ? &regions::sections : nullptr;
}

void on_work(Work kind, Endpoint endpoint, Data*, Data*, uint64_t, const void*) {
    const Region* region = region_of(kind);
    const bool begins = endpoint == Endpoint::begin;
    Thread* thread = kind != Work::taskloop ? recorder() : task_recorder();
    if (thread == nullptr || region == nullptr) return;
    if (kind == Work::taskloop)
        return begins ? enter(*thread, thread->site(*region, RANKSCOPE_CALLER)) : leave(*thread);
    if (!begins) return end_work(*thread);
    const journal::Time time = begin_work(*thread, thread->site(*region, RANKSCOPE_CALLER));
    if (kind == Work::single_executor) begin_single_block(*thread, time);
}

void on_masked(Endpoint endpoint, Data*, Data*, const void*) {
    Thread* thread = recorder();
    if (thread == nullptr) return;
    endpoint == Endpoint::begin ? enter(*thread, thread->site(regions::masked, RANKSCOPE_CALLER))
                                : leave(*thread);
}

[[gnu::flatten]] void on_task_create(Data*, const void*, Data* task, unsigned flags, int has_dependences,
                                     const void*) {
    const TaskAccess access;
    task->value = 0;
    Thread* thread = task_recorder();
    if (thread == nullptr) return;
    if ((flags & taskwait_task) != 0)
        return enter(*thread, thread->site(regions::taskwait, RANKSCOPE_CALLER));
    if ((flags & (explicit_task | target_task)) != explicit_task) return;
    const uint32_t site = thread->site(
        (flags & untied_task) != 0 ? regions::create_untied_task : regions::create_task, RANKSCOPE_CALLER);
    if (site + 1 >= 1U << site_bits || thread->location().id >= 1U << creator_bits) return;
    // A task that starts at once needs no reading of the clock for its creation.
    const bool starts_now = (flags & undeferred_task) != 0 && has_dependences == 0;
    task->value = pack(starts_now ? uncreated_task(site) : create_task_now(*thread, site));
}

[[gnu::flatten]] void on_task_schedule(Data* prior, TaskStatus status, Data* next) {
    const TaskAccess access;
    Thread* thread = Thread::current();
    if (thread == nullptr) return;
    switch (status) {
        case TaskStatus::switched:
        case TaskStatus::yield:
            // An untied task is suspended by a switch to the task below it, or to itself.
            if (next->value != 0 && !is_running(*thread, next->value)) {
                if (prior->value != next->value) return_to(*thread, prior);
                push_task(*thread, *next);
            } else if (prior->value != 0 && prior->value == innermost_task(*thread)) {
                pop_task(*thread, false);
            }
            return;
        case TaskStatus::complete:
        case TaskStatus::cancel:
        case TaskStatus::detach:
            if (prior->value == 0) return;
            if (!is_running(*thread, prior->value)) {
                const Thread::Recording recording(*thread);
                const journal::Time time = thread->now();
                return thread->write(
                    journal::TaskDiscard{time, created(*thread, time, unpack(prior->value)).id});
            }
            return_to(*thread, prior);
            return pop_task(*thread, true);
        case TaskStatus::taskwait_complete:
            if (detail_recorder() != nullptr) leave(*thread);
            return;
        default:
            return;
    }
}

struct MutexRegions {
    const Region* acquire;
    const Region* release;
};

// Nulls for an atomic operation.
MutexRegions regions_of(Mutex kind) {
    switch (kind) {
        case Mutex::lock:
            return {&regions::set_lock, &regions::unset_lock};
        case Mutex::test_lock:
            return {&regions::test_lock, &regions::unset_lock};
        case Mutex::nest_lock:
            return {&regions::set_nest_lock, &regions::unset_nest_lock};
        case Mutex::test_nest_lock:
            return {&regions::test_nest_lock, &regions::unset_nest_lock};
        case Mutex::critical:
            return {&regions::critical, &regions::critical};
        case Mutex::ordered:
            return {&regions::ordered, &regions::ordered};
        default:
            return {};
    }
}

bool is_test(const Region& region) {
    return &region == &regions::test_lock || &region == &regions::test_nest_lock;
}

void on_mutex_acquire(Mutex kind, unsigned, unsigned, uint64_t, const void*) {
    const Region* region = regions_of(kind).acquire;
    Thread* thread = region != nullptr ? detail_recorder() : nullptr;
    if (thread == nullptr) return;
    state(*thread).requested = region;
    state(*thread).requested_site = thread->site(*region, RANKSCOPE_CALLER);
    if (!is_test(*region)) request_lock(*thread, *region, state(*thread).requested_site);
}

void on_mutex_acquired(Mutex kind, uint64_t lock, const void*) {
    Thread* thread = kind != Mutex::atomic ? detail_recorder() : nullptr;
    const Region* region = thread != nullptr ? std::exchange(state(*thread).requested, nullptr) : nullptr;
    if (region == nullptr) return;
    if (is_test(*region)) request_lock(*thread, *region, state(*thread).requested_site);
    acquire_lock(*thread, *region, state(*thread).requested_site, lock);
}

[[gnu::always_inline]] inline void released(Mutex kind, uint64_t lock, Caller caller) {
    const Region* region = regions_of(kind).release;
    Thread* thread = region != nullptr ? detail_recorder() : nullptr;
    if (thread != nullptr) release_lock(*thread, *region, caller, lock);
}

void on_mutex_released(Mutex kind, uint64_t lock, const void*) {
    released(kind, lock, RANKSCOPE_CALLER);
}

// The owner of a nest lock sets it once more, or unsets it and still holds it.
void on_nest_lock(Endpoint endpoint, uint64_t lock, const void* address) {
    if (endpoint == Endpoint::begin) return on_mutex_acquired(Mutex::nest_lock, lock, address);
    released(Mutex::nest_lock, lock, RANKSCOPE_CALLER);
}

int initialize(Lookup lookup, int, Data*) {
    const auto set_callback = reinterpret_cast<int (*)(Event, void*)>(lookup("ompt_set_callback"));
    const auto task_query = reinterpret_cast<GetTaskInfo>(lookup("ompt_get_task_info"));
    auto keep = [&](std::atomic<GetTaskInfo>& entry) {
        GetTaskInfo known = nullptr;
        return entry.compare_exchange_strong(known, task_query) || known == task_query;
    };
    if (set_callback == nullptr || task_query == nullptr ||
        std::none_of(std::begin(task_queries), std::end(task_queries), keep)) {
        return 0;
    }
    auto set = [&](Event event, auto* callback) { set_callback(event, reinterpret_cast<void*>(callback)); };
    set(Event::parallel_begin, on_parallel_begin);
    set(Event::parallel_end, on_parallel_end);
    set(Event::implicit_task, on_implicit_task);
    set(Event::sync_region_wait, on_wait);
    set(Event::work, on_work);
    set(Event::masked, on_masked);
    set(Event::task_create, on_task_create);
    set(Event::task_schedule, on_task_schedule);
    set(Event::mutex_acquire, on_mutex_acquire);
    set(Event::mutex_acquired, on_mutex_acquired);
    set(Event::mutex_released, on_mutex_released);
    set(Event::nest_lock, on_nest_lock);
    return 1;
}

}  // namespace

Tool* start_tool(unsigned, const char*) {
    static Tool tool{initialize, [](Data*) {}, {}};
    return &tool;
}

}  // namespace rankscope::openmp::ompt
