#include "tools/report/match/dependency_writer.hpp"
#include "tools/report/match/match.hpp"
#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {
namespace {

struct Release {
    uint32_t location = none;
    Ticks time = 0;
};

struct LockUser {
    Cursor<LockEvent> events;
    Release awaited{};  // by its next event
};

bool is_before(const LockEvent& a, const LockEvent& b) {
    return a.start < b.start || (a.start == b.start && a.releases > b.releases);
}

}  // namespace

// A thread waits for a lock until the thread before it lets go. Each release is offered to the threads that
// are next to acquire that lock, so only locks that are held need to be remembered.
void match_locks(const Plan& plan, Tables& tables, uint32_t rank) {
    std::vector<LockUser> users;
    for (auto rest = tables.locks.chunks(rank); !rest.empty();)
        users.push_back({{tables.locks, take_group(rest, [](const Chunk& chunk) { return chunk.origin; })}});
    if (users.size() < 2) return;
    KeyMap<uint32_t> holders;
    WaitWriter waits(tables, plan.chunk_records);
    for (;;) {
        LockUser* first = nullptr;
        for (LockUser& user : users) {
            if (user.events.get() != nullptr &&
                (first == nullptr || is_before(*user.events.get(), *first->events.get())))
                first = &user;
        }
        if (first == nullptr) break;
        const LockEvent& event = *first->events.get();
        const uint32_t location = first->events.location();
        const auto holder = holders.find(event.key());
        if (event.releases == 0) {
            // A release may be stamped later than the next acquisition.
            const Release awaited =
                holder != holders.end() ? Release{holder->second, UINT64_MAX} : first->awaited;
            waits.add(location, event.call, event.kind, awaited.time, awaited.location);
            first->awaited = {};
            if (event.kind != WaitKind::omp_taskwait) holders[event.key()] = location;
        } else {
            if (holder != holders.end() && holder->second == location) holders.erase(holder);
            for (LockUser& user : users) {
                const LockEvent* next = user.events.get();
                if (next != nullptr && next->releases == 0 && next->key() == event.key())
                    user.awaited = {location, event.start};
            }
        }
        first->events.advance();
    }
    waits.flush();
}

// MPI may take the lock at once, or put that off until the epoch's accesses must complete.
void match_window_locks(const Plan& plan, Tables& tables, uint64_t key) {
    struct Earlier {
        uint32_t location = none;
        Call unlock;
    };
    Earlier any;
    Earlier exclusive;
    WaitWriter waits(tables, plan.chunk_records);
    DependencyWriter dependencies(plan, tables);
    for (Cursor<LockEpoch> cursor(tables.window_locks, tables.window_locks.chunks(key));
         cursor.get() != nullptr; cursor.advance()) {
        const LockEpoch& epoch = *cursor.get();
        const Earlier& holder = epoch.is_exclusive != 0 ? any : exclusive;
        const Call& call = epoch.lock.end >= holder.unlock.begin ? epoch.lock : epoch.unlock;
        if (holder.location != cursor.location() && holder.unlock.end > call.begin) {
            waits.add(cursor.location(), call, WaitKind::window_lock, holder.unlock.end, holder.location);
            dependencies.add(cursor.location(), call, Dependency::sender, holder.unlock.begin,
                             holder.location);
        }
        any = {cursor.location(), epoch.unlock};
        if (epoch.is_exclusive != 0) exclusive = any;
    }
    waits.flush();
    dependencies.flush();
}

}  // namespace rankscope::report
