#include "preload/openmp/recorder.hpp"

#include "preload/openmp/hand_over.hpp"
#include "preload/runtime/once.hpp"
#include "preload/runtime/settings.hpp"

namespace rankscope::openmp {
namespace {

constexpr Source source{.create_state = [](Thread& thread) { std::construct_at(&state(thread)); },
                        .destroy_state = [](Thread& thread) { std::destroy_at(&state(thread)); },
                        // A team lasts as long as one of its tasks runs.
                        .is_in_team =
                            [](Thread& thread) {
                                return state(thread).member.running_tasks != 0 ||
                                       state(thread).open_forks != 0;
                            },
                        .construct = [](Thread& thread) { return state(thread).member.construct; }};
const SourceRegistration registration(Source::openmp, source);

std::atomic<bool> started = false;

// OTF2 has 32 bits for a lock. Two locks share a number only if they lie a multiple of 16 GiB apart.
uint32_t lock_number(uintptr_t address) {
    return static_cast<uint32_t>(address / sizeof(uint32_t));
}

void leave_work_regions(Thread& thread, journal::Time time) {
    for (uint8_t& open = state(thread).member.open_work_regions; open > 0; --open)
        thread.write(journal::Leave{time});
}

}  // namespace

std::atomic<bool> full_detail = false;

Thread* start_recorder() {
    if (!started.load(std::memory_order_acquire) && Process::start() != nullptr) {
        full_detail = settings().openmp.detail == config::OpenMp::Detail::full;
        started = true;
    }
    return recorder();
}

Thread* start_task_recorder() {
    Thread* thread = start_recorder();
    if (thread == nullptr || full_detail) return detail_recorder();
    if (static Once note; note.is_first()) {
        thread->off_the_hot_path([&] {
            thread->process().note(
                "Tasks are left out, because openmp.detail is \"regions\". "
                "A barrier's time includes the tasks that ran in it.");
        });
    }
    return nullptr;
}

const Team* fork(Thread& master, Team team, uint32_t requested_threads) {
    ThreadState& own = state(master);
    if (own.open_forks == own.forks.size()) {
        master.off_the_hot_path([&] { own.forks.push_back(std::make_unique<Fork>()); });
        if (own.open_forks == own.forks.size()) return nullptr;
    }
    Fork& fork = *own.forks[own.open_forks++];
    team.master = master.location().id;
    team.level = master.location().open_forks++;
    team.phase = phases::current(master);
    // If nothing is written, a region that repeats finds the team still in the workers' caches.
    if (fork.team != team) fork.team = team;
    fork.outer = std::exchange(own.member, {});
    const Thread::Recording recording(master);
    master.write(journal::Fork{master.now(), team.site, requested_threads});
    to_workers.give();
    return &fork.team;
}

Thread* begin(const Team& team, uint32_t number, uint32_t size) {
    Thread* thread =
        number == 0 ? Thread::current() : Thread::attach_as_worker({team.master, team.level, number});
    if (thread == nullptr) return nullptr;
    Member& member = state(*thread).member;
    member = {.construct = team.construct, .in_team = true, .in_league = team.is_league};
    if (number != 0) state(*thread).tasks.clear();
    const Thread::Recording recording(*thread);
    const journal::Time time = thread->boundary();
    if (number != 0) phases::join_team(*thread, time, team.phase);
    thread->write(journal::TeamBegin{time, team.site, size});
    if (team.has_worksharing) {
        member.work_site = team.site + regions::enclosed_offset;
        member.open_work_regions = 1;
        thread->write(journal::Enter{time, member.work_site});
    }
    return thread;
}

void arrive(Thread& thread) {
    Member& member = state(thread).member;
    if (!member.in_team || std::exchange(member.arrived, true)) return;
    member.open_work_regions = 0;
    const Thread::Recording recording(thread);
    thread.write(journal::TeamArrive{thread.boundary()});
    if (state(thread).open_forks == 0) thread.become_idle();
    to_master.give();
}

bool ends_recorded_fork(Thread& master) {
    uint32_t& unrecorded = state(master).member.unrecorded_forks;
    if (unrecorded == 0) return state(master).open_forks != 0;
    --unrecorded;
    return false;
}

void join(Thread& master) {
    ThreadState& own = state(master);
    arrive(master);
    to_master.take();
    const Thread::Recording recording(master);
    master.write(journal::Join{master.boundary()});
    --master.location().open_forks;
    own.member = own.forks[--own.open_forks]->outer;
}

journal::Time begin_work(Thread& thread, uint32_t site) {
    const Thread::Recording recording(thread);
    const journal::Time time = thread.boundary();
    leave_work_regions(thread, time);
    thread.write(journal::Enter{time, site});
    state(thread).member.work_site = site;
    state(thread).member.open_work_regions = 1;
    return time;
}

void begin_single_block(Thread& thread, journal::Time time) {
    Member& member = state(thread).member;
    const Thread::Recording recording(thread);
    thread.write(journal::Enter{time, member.work_site + regions::enclosed_offset});
    ++member.open_work_regions;
}

void end_work(Thread& thread, journal::Time time) {
    const Thread::Recording recording(thread);
    leave_work_regions(thread, time);
}

void end_work(Thread& thread) {
    const Thread::Recording recording(thread);
    leave_work_regions(thread, thread.boundary());
}

void enter_barrier(Thread& thread, uint32_t site) {
    const Thread::Recording recording(thread);
    const journal::Time time = thread.boundary();
    leave_work_regions(thread, time);
    thread.write(journal::Enter{time, site});
}

void request_lock(Thread& thread, const Region& region, uint32_t site) {
    if (&region == &regions::ordered) return enter(thread, site);
    const Thread::Recording recording(thread);
    thread.write(journal::LockRequest{thread.boundary(), site});
}

void acquire_lock(Thread& thread, const Region& region, uint32_t site, uintptr_t lock) {
    const Thread::Recording recording(thread);
    const journal::Time time = thread.boundary();
    if (&region != &regions::ordered) {
        thread.write(journal::LockAcquire{time, lock_number(lock), 0});
    }
    if (region.follower != nullptr) return thread.write(journal::Enter{time, site + 1});
    thread.write(journal::Leave{time});
}

void release_lock(Thread& thread, const Region& region, Caller caller, uintptr_t lock) {
    const bool is_function = region.follower == nullptr;
    const uint32_t site = is_function ? thread.site(region, caller) : 0;
    const Thread::Recording recording(thread);
    const journal::Time time = thread.boundary();
    const journal::LockRelease release{time, lock_number(lock)};
    const journal::Leave leave{time};
    if (is_function) return thread.write(journal::Enter{time, site}, release, leave);
    if (&region == &regions::ordered) return thread.write(leave, leave);
    thread.write(leave, release, leave);
}

}  // namespace rankscope::openmp
