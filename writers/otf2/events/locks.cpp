#include "writers/otf2/events/locks.hpp"

namespace rankscope::otf2 {

void LockEvents::operator()(const journal::LockRequest& record) {
    timeline_.enter(record.time.ticks, record.site);
    requesting_ = true;
}

void LockEvents::operator()(const journal::LockAcquire& record) {
    requesting_ = false;
    if (held_.size() == most_held && !held_.contains(record.lock)) return;
    if (++held_.try_emplace(record.lock, Held{record.order, 0}).first.value().depth > 1) return;
    timeline_.emit(event::ThreadAcquireLock, record.time.ticks, OTF2_PARADIGM_OPENMP, record.lock,
                   record.order);
}

void LockEvents::operator()(const journal::LockRelease& record) {
    const auto held = held_.find(record.lock);
    if (held == held_.end() || --held.value().depth > 0) return;
    timeline_.emit(event::ThreadReleaseLock, record.time.ticks, OTF2_PARADIGM_OPENMP, record.lock,
                   held->second.order);
    held_.erase(held);
}

}  // namespace rankscope::otf2
