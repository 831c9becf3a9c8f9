#include "writers/sources/openmp/locks.hpp"

namespace rankscope::otf2 {

void LockEvents::take(const journal::LockAcquire& record) {
    uint32_t* number = held_.acquire(record.lock);
    if (number == nullptr) return;
    if (!acquisitions_) acquisitions_.emplace(order_.of(location_));
    // Those before it were in a damaged block.
    std::optional<LockOrder::Acquisition> listed = acquisitions_->next();
    while (listed && listed->time < record.time.ticks) listed = acquisitions_->next();
    *number = listed ? listed->number : 0;
    writer_.emit(event::ThreadAcquireLock, record.time.ticks, OTF2_PARADIGM_OPENMP, record.lock, *number);
}

void LockEvents::take(const journal::LockRelease& record) {
    if (const std::optional<uint32_t> number = held_.release(record.lock))
        writer_.emit(event::ThreadReleaseLock, record.time.ticks, OTF2_PARADIGM_OPENMP, record.lock, *number);
}

void LockEvents::release_locks(uint64_t time) {
    held_.for_each([&](uint32_t lock, uint32_t number) {
        writer_.emit(event::ThreadReleaseLock, time, OTF2_PARADIGM_OPENMP, lock, number);
    });
}

}  // namespace rankscope::otf2
