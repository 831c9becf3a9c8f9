#include "writers/sources/mpi/window_events.hpp"

namespace rankscope::otf2 {
namespace {

using journal::WindowAccessed;
using journal::WindowChanged;

constexpr OTF2_RmaSyncLevel process_and_memory = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;
constexpr uint64_t only_lock = 0;

OTF2_RmaAtomicType atomic_type(WindowAccessed::Access access) {
    if (access == WindowAccessed::accumulate) return OTF2_RMA_ATOMIC_TYPE_ACCUMULATE;
    return access == WindowAccessed::compare_and_swap ? OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP
                                                      : OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE;
}

}  // namespace

void WindowEvents::write(const WindowAccessed& record, uint64_t request) {
    const auto& [window, access, target, sent, received] = record;
    if (!mpi_.has_resource(window, journal::ResourceDefinition::window)) return;
    uint64_t id = request;
    if (request == 0) {
        Pending& pending = windows_[window].pending_by_target[target];
        if (pending.id == 0) pending.id = next_id_++;
        pending.done_locally = false;
        id = pending.id;
    }
    const uint64_t time = writer_.now();
    if (access == WindowAccessed::put) {
        writer_.emit(event::RmaPut, time, window, target, sent, id);
    } else if (access == WindowAccessed::get) {
        writer_.emit(event::RmaGet, time, window, target, received, id);
    } else {
        writer_.emit(event::RmaAtomic, time, window, target, atomic_type(access), sent, received, id);
    }
}

void WindowEvents::end_request(uint64_t time, uint32_t window, uint64_t request) {
    if (mpi_.has_resource(window, journal::ResourceDefinition::window))
        writer_.emit(event::RmaOpCompleteNonBlocking, time, window, request);
}

void WindowEvents::complete(const WindowChanged& record, uint32_t target, Reach reach) {
    auto& all = windows_[record.window].pending_by_target;
    const auto [first, last] =
        target == WindowChanged::all_targets ? std::pair(all.begin(), all.end()) : all.equal_range(target);
    for (auto entry = first; entry != last; ++entry) {
        Pending& pending = entry->second;
        if (!std::exchange(pending.done_locally, true))
            writer_.emit(event::RmaOpCompleteNonBlocking, record.time.ticks, record.window, pending.id);
        if (reach == remotely)
            writer_.emit(event::RmaOpCompleteRemote, record.time.ticks, record.window, pending.id);
    }
    if (reach == remotely) all.erase(first, last);
}

void WindowEvents::collective(const WindowChanged& record, OTF2_CollectiveOp operation,
                              OTF2_RmaSyncLevel level) {
    const uint64_t time = record.time.ticks;
    writer_.emit(event::RmaCollectiveBegin, writer_.now());
    complete(record, WindowChanged::all_targets, remotely);
    if (record.change == WindowChanged::create) writer_.emit(event::RmaWinCreate, time, record.window);
    if (record.change == WindowChanged::free) {
        writer_.emit(event::RmaWinDestroy, time, record.window);
        windows_.erase(record.window);
    }
    writer_.emit_with_attributes(event::RmaCollectiveEnd, time, operation, level, record.window,
                                 OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void WindowEvents::synchronise_with(uint32_t group, const WindowChanged& record, OTF2_RmaSyncLevel level) {
    if (mpi_.has_group(group))
        writer_.emit(event::RmaGroupSync, record.time.ticks, level, record.window, group);
}

void WindowEvents::write(const WindowChanged& record) {
    const auto& [time, window, change, target] = record;
    if (!mpi_.has_resource(window, journal::ResourceDefinition::window)) return;
    const bool has_own_memory = mpi_.resources[window].allocates;
    switch (change) {
        case WindowChanged::create:
            return collective(record,
                              has_own_memory ? OTF2_COLLECTIVE_OP_CREATE_HANDLE_AND_ALLOCATE
                                             : OTF2_COLLECTIVE_OP_CREATE_HANDLE,
                              OTF2_RMA_SYNC_LEVEL_PROCESS);
        case WindowChanged::free:
            return collective(record,
                              has_own_memory ? OTF2_COLLECTIVE_OP_DESTROY_HANDLE_AND_DEALLOCATE
                                             : OTF2_COLLECTIVE_OP_DESTROY_HANDLE,
                              OTF2_RMA_SYNC_LEVEL_PROCESS);
        case WindowChanged::fence:
            return collective(record, OTF2_COLLECTIVE_OP_BARRIER, process_and_memory);
        case WindowChanged::lock_exclusive:
        case WindowChanged::lock_shared:
            return writer_.emit(
                event::RmaRequestLock, writer_.now(), window, target, only_lock,
                change == WindowChanged::lock_shared ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE);
        case WindowChanged::unlock:
            complete(record, target, remotely);
            return writer_.emit(event::RmaReleaseLock, time.ticks, window, target, only_lock);
        case WindowChanged::flush:
            return complete(record, target, remotely);
        case WindowChanged::flush_local:
            return complete(record, target, locally);
        case WindowChanged::sync:
            return writer_.emit(event::RmaSync, time.ticks, window, target, OTF2_RMA_SYNC_TYPE_MEMORY);
        case WindowChanged::post:
            return synchronise_with(windows_[window].origins = target, record, OTF2_RMA_SYNC_LEVEL_PROCESS);
        case WindowChanged::start:
            return synchronise_with(windows_[window].targets = target, record, OTF2_RMA_SYNC_LEVEL_PROCESS);
        case WindowChanged::complete:
            complete(record, WindowChanged::all_targets, locally);
            windows_[window].pending_by_target.clear();
            return synchronise_with(windows_[window].targets, record, process_and_memory);
        case WindowChanged::wait:
            return synchronise_with(windows_[window].origins, record, process_and_memory);
    }
}

}  // namespace rankscope::otf2
