// GCC's libgomp has no tool interface, so its entry points are interposed. Each row of openmp.def names a
// body here: a callable (Call, the function's arguments...) that makes the real call and records it.

#include <dlfcn.h>

#include "preload/openmp/gomp_tasks.hpp"
#include "preload/openmp/ompt.hpp"

namespace rankscope::openmp::gomp {
namespace {

enum Function : size_t {
#define FUNCTION(name, ...) name##_index,
#include "config/functions/openmp.def"
#undef FUNCTION
    function_count
};

// One copy of libgomp.
struct Library {
    using Query = int (*)();
    Query thread_number;
    Query team_size;
    Query default_team_size;
    bool may_cancel;  // fixed when the runtime is loaded
    void* functions[function_count];
};

Library libraries[RANKSCOPE_MOST_OPENMP_COPIES];

const void* code(Word body) {
    return reinterpret_cast<const void*>(body);
}

Thread* begin_member(const Team& team) {
    to_workers.take();
    const Library& library = libraries[team.copy];
    return begin(team, library.thread_number(), library.team_size());
}

// The closing barrier lies inside libgomp. A thread reaches it when the outlined function returns.
void run_member(void* argument) {
    const Team& team = *static_cast<const Team*>(argument);
    Thread* thread = begin_member(team);
    reinterpret_cast<Body>(const_cast<void*>(team.construct.body))(team.data);
    if (thread != nullptr) arrive(*thread);
}

enum class Reductions : bool { no, yes };

const Team* fork_team(Thread* master, const Call& call, const Region& region, Word body, Word data,
                      Word threads, Reductions reductions = Reductions::no) {
    if (master == nullptr) return nullptr;
    const auto requested = static_cast<unsigned>(threads);
    return fork(*master,
                {.reductions = reductions == Reductions::yes ? *reinterpret_cast<void**>(data) : nullptr,
                 .data = reinterpret_cast<void*>(data),
                 .construct = Construct::of_body(code(body)),
                 .site = master->site(region, call.caller, code(body)),
                 .copy = call.copy,
                 .has_worksharing = &region != &regions::parallel},
                requested != 0 ? requested : libraries[call.copy].default_team_size());
}

template <const Region& region, Reductions reductions = Reductions::no>
constexpr auto parallel = [](const Call& call, Word body, Word data, Word threads, auto... rest) {
    Thread* master = start_recorder();
    const Team* team = fork_team(master, call, region, body, data, threads, reductions);
    if (team == nullptr) return call(body, data, threads, rest...);
    const Word result = call(word(run_member), word(team), threads, rest...);
    join(*master);
    return result;
};

template <const Region& region>
constexpr auto parallel_start = [](const Call& call, Word body, Word data, Word threads, auto... rest) {
    const Team* team = fork_team(start_recorder(), call, region, body, data, threads);
    if (team == nullptr) {
        if (Thread* thread = Thread::current()) ++state(*thread).member.unrecorded_forks;
        return call(body, data, threads, rest...);
    }
    call(word(run_member), word(team), threads, rest...);
    begin_member(*team);
    return Word{};
};

constexpr auto parallel_end = [](const Call& call) {
    Thread* master = Thread::current();
    if (master == nullptr || !ends_recorded_fork(*master)) return call();
    arrive(*master);
    call();
    join(*master);
    return Word{};
};

struct League {
    Body body;
    void* data;
    uint32_t site;
};

// On the host, the calling thread runs the teams one after another.
void run_team(void* argument) {
    const League& league = *static_cast<const League*>(argument);
    Thread* thread = Thread::current();
    if (thread == nullptr) return league.body(league.data);
    const Member outer = std::exchange(state(*thread).member, {Construct::of_body(code(word(league.body)))});
    enter(*thread, league.site);
    league.body(league.data);
    leave(*thread);
    state(*thread).member = outer;
}

constexpr auto teams = [](const Call& call, Word body, Word data, auto... rest) {
    Thread* thread = start_recorder();
    if (thread == nullptr) return call(body, data, rest...);
    const League league{reinterpret_cast<Body>(body), reinterpret_cast<void*>(data),
                        thread->site(regions::teams, call.caller, code(body))};
    return call(word(run_team), word(&league), rest...);
};

// Null if the construct is not recorded.
Thread* start_work(const Call& call, const Region& region, journal::Time& time) {
    Thread* thread = recorder();
    if (thread != nullptr) time = begin_work(*thread, thread->site(region, call.caller));
    return thread;
}

template <const Region& region>
constexpr auto work_start = [](const Call& call, auto... arguments) {
    journal::Time time{};
    start_work(call, region, time);
    return call(arguments...);
};

constexpr auto work_end_nowait = [](const Call& call) {
    if (Thread* thread = Thread::current()) end_work(*thread);
    return call();
};

constexpr auto work_end = [](const Call& call, auto... arguments) {
    Thread* thread = recorder();
    if (thread == nullptr) return call(arguments...);
    const Member& member = state(*thread).member;
    enter_barrier(*thread, member.open_work_regions != 0
                               ? member.work_site + regions::barrier_offset
                               : thread->site(regions::implicit_barrier, call.caller));
    const Word result = call(arguments...);
    leave(*thread);
    return result;
};

Word wait_in_barrier(const Call& call, const Region& region, auto... arguments) {
    Thread* thread = recorder();
    if (thread == nullptr) return call(arguments...);
    enter_barrier(*thread, thread->site(region, call.caller));
    const Word result = call(arguments...);
    leave(*thread);
    return result;
}

constexpr auto barrier = [](const Call& call) { return wait_in_barrier(call, regions::barrier); };

// The other kinds are the barriers that GCC adds to a parallel region (0) or to worksharing (1).
constexpr auto barrier_of_kind = [](const Call& call, Word kind) {
    constexpr uint32_t explicit_kind = 2;
    return wait_in_barrier(
        call, static_cast<uint32_t>(kind) == explicit_kind ? regions::barrier : regions::implicit_barrier,
        kind);
};

// As a rule, no call marks the end of the block. Outside a team nothing may ever follow that would end it.
constexpr auto single = [](const Call& call) {
    journal::Time time{};
    Thread* thread = start_work(call, regions::single, time);
    const Word is_chosen = static_cast<uint8_t>(call());
    if (thread == nullptr) return is_chosen;
    if (is_chosen != 0) begin_single_block(*thread, time);
    if (is_chosen == 0 || !state(*thread).member.in_team) end_work(*thread, time);
    return is_chosen;
};

// The threads that are not chosen wait in this call for the values to copy, and may run tasks meanwhile.
constexpr auto single_copy = [](const Call& call) {
    journal::Time time{};
    Thread* thread = start_work(call, regions::single, time);
    if (thread == nullptr) return call();
    const uint32_t site = state(*thread).member.work_site;
    {
        const Thread::Recording recording(*thread);
        thread->write(journal::Enter{time, site + regions::barrier_offset});
    }
    const Word values = call();
    {
        const Thread::Recording recording(*thread);
        time = thread->boundary();
        thread->write(journal::Leave{time});
    }
    values == 0 ? begin_single_block(*thread, time) : end_work(*thread, time);
    return values;
};

[[gnu::always_inline]] inline uint32_t creation_site(Thread& thread, const Call& call, Word body,
                                                     Word flags) {
    return thread.site((flags & untied) != 0 ? regions::create_untied_task : regions::create_task,
                       call.caller, code(body));
}

constexpr auto task = [](const Call& call, Word body, Word data, Word construct, Word size, Word alignment,
                         Word may_defer, Word flags, auto... rest) __attribute__((always_inline)) {
    Thread* thread = task_recorder();
    if (thread == nullptr) return call(body, data, construct, size, alignment, may_defer, flags, rest...);
    const uint32_t site = creation_site(*thread, call, body, flags);
    const Task created = create_task_now(*thread, site, libraries[call.copy].may_cancel);
    const TaskArguments given{body, data, construct, size, alignment};
    auto submit = [&](auto... first) { return call(first..., may_defer, flags, rest...); };
    if ((flags & detached) != 0) [[unlikely]]
        return with_header<SharedWords>(given, flags, false, created, submit);
    return with_header<NoSharedWords>(given, flags, false, created, submit);
};

// libgomp makes the loop's tasks out of our sight, so each is recorded as created when it starts.
constexpr auto taskloop = [](const Call& call, Word body, Word data, Word construct, Word size,
                             Word alignment, Word flags, auto... rest) {
    Thread* thread = task_recorder();
    if (thread == nullptr) return call(body, data, construct, size, alignment, flags, rest...);
    const Task pattern = uncreated_task(creation_site(*thread, call, body, flags));
    enter(*thread, thread->site(regions::taskloop, call.caller, code(body)));
    with_header<SharedWords>({body, data, construct, size, alignment}, flags, true, pattern,
                             [&](auto... first) { return call(first..., flags, rest...); });
    leave(*thread);
    return Word{};
};

template <const Region& region>
constexpr auto task_wait = [](const Call& call, auto... arguments) {
    Thread* thread = detail_recorder();
    if (thread == nullptr) return call(arguments...);
    enter(*thread, thread->site(region, call.caller));
    call(arguments...);
    leave(*thread);
    return Word{};
};

// All critical sections without a name share one lock.
Word lock_of(const Call& call) {
    return word(&libraries[call.copy]);
}
Word lock_of(const Call&, Word lock) {
    return lock;
}

template <const Region& region>
constexpr auto acquire = [](const Call& call, auto... lock) {
    Thread* thread = detail_recorder();
    if (thread == nullptr) return call(lock...);
    const uint32_t site = thread->site(region, call.caller);
    request_lock(*thread, region, site);
    call(lock...);
    acquire_lock(*thread, region, site, lock_of(call, lock...));
    return Word{};
};

template <const Region& region>
constexpr auto test = [](const Call& call, Word lock) {
    const Word depth = static_cast<uint32_t>(call(lock));
    if (Thread* thread = depth != 0 ? detail_recorder() : nullptr) {
        const uint32_t site = thread->site(region, call.caller);
        request_lock(*thread, region, site);
        acquire_lock(*thread, region, site, lock);
    }
    return depth;
};

template <const Region& region>
constexpr auto release = [](const Call& call, auto... lock) {
    if (Thread* thread = detail_recorder())
        release_lock(*thread, region, call.caller, lock_of(call, lock...));
    return call(lock...);
};

template <size_t>
using Argument = Word;

template <Function function, const auto& body, typename Indices>
struct Wrapper;

template <Function function, const auto& body, size_t... index>
struct Wrapper<function, body, std::index_sequence<index...>> {
    [[gnu::flatten]] static Word entry(Argument<index>... arguments) {
        const unsigned copy = rankscope_openmp_copy;
        return body(Call{libraries[copy].functions[function], copy, RANKSCOPE_CALLER}, arguments...);
    }
};

void find_queries(Library& library, void* handle) {
    auto query = [&](const char* name) { return reinterpret_cast<Library::Query>(dlsym(handle, name)); };
    const Library::Query may_cancel = query("omp_get_cancellation");
    library.may_cancel = may_cancel != nullptr && may_cancel() != 0;
    library.team_size = query("omp_get_num_threads");
    library.default_team_size = query("omp_get_max_threads");
    __atomic_store_n(&library.thread_number, query("omp_get_thread_num"), __ATOMIC_RELEASE);
}

void* wrap(std::string_view name, void* next, void* handle, Library& library) {
    if (__atomic_load_n(&library.thread_number, __ATOMIC_ACQUIRE) == nullptr) find_queries(library, handle);
    struct Row {
        const char* name;
        void* entry;
    };
    const Row rows[] = {
#define FUNCTION(name, count, ...) \
    {#name,                        \
     reinterpret_cast<void*>(Wrapper<name##_index, __VA_ARGS__, std::make_index_sequence<count>>::entry)},
#include "config/functions/openmp.def"
#undef FUNCTION
    };
    for (size_t index = 0; index < function_count; ++index) {
        if (rows[index].name != name) continue;
        if (library.functions[index] == nullptr) library.functions[index] = next;
        return rows[index].entry;
    }
    return next;
}

}  // namespace
}  // namespace rankscope::openmp::gomp

void* rankscope_wrap_openmp(const char* name, void* next, void* library, unsigned copy) {
    using namespace rankscope::openmp;
    if (name == std::string_view("ompt_start_tool")) return reinterpret_cast<void*>(ompt::start_tool);
    return gomp::wrap(name, next, library, gomp::libraries[copy]);
}
