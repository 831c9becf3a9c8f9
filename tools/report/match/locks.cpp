#include "tools/report/match/match.hpp"
#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {

// A thread waits for a lock until the thread before it lets go.
void match_locks(const Plan& plan, Tables& tables, uint32_t rank) {
    struct Holder {
        uint32_t location;
        Ticks released;
    };
    KeyMap<Holder> holders;
    WaitWriter waits(tables, plan.chunk_records);
    for (Cursor<LockEvent> cursor(tables.locks, tables.locks.chunks(rank)); cursor.get() != nullptr;
         cursor.advance()) {
        const LockEvent& event = *cursor.get();
        Holder& holder = holders.try_emplace(event.lock, Holder{cursor.location(), 0}).first.value();
        if (event.releases == 0) {
            waits.add(cursor.location(), event.call, WaitKind::omp_lock, holder.released, holder.location);
            holder = {cursor.location(), UINT64_MAX};
        } else if (holder.location == cursor.location()) {
            holder.released = event.start;
        }
    }
    waits.flush();
}

}  // namespace rankscope::report
