#include "writers/sources/openmp/lock_order.hpp"

#include <queue>

#include "writers/journal/codec/hash.hpp"

namespace rankscope::otf2 {

void LockOrder::list(uint32_t location, Spool<Acquisition>& acquisitions) const {
    HeldLocks held;
    uint64_t time = 0;
    auto visit = [&]<typename Record>(const Record& record) {
        if constexpr (journal::Timed<Record>) time = record.time.ticks;
        if constexpr (std::is_same_v<Record, journal::LockAcquire>) {
            if (time <= end_ && held.acquire(record.lock) != nullptr)
                acquisitions.push({time, record.lock, 0});
        } else if constexpr (std::is_same_v<Record, journal::LockRelease>) {
            held.release(record.lock);
        }
    };
    journal::StreamReader(journal_, location).read_until(visit, [&] { return time > end_; });
}

void LockOrder::number_all() {
    std::deque<Spool<Acquisition>> listed;
    std::deque<Spool<Acquisition>::Reader> readers;
    struct Next {
        Acquisition acquisition;
        uint32_t location;

        bool operator<(const Next& other) const { return acquisition.time > other.acquisition.time; }
    };
    std::priority_queue<Next> earliest_first;
    auto advance = [&](uint32_t location) {
        if (const auto acquisition = readers[location].next()) earliest_first.push({*acquisition, location});
    };
    for (uint32_t location = 0; location < journal_.contents().locations.size(); ++location) {
        list(location, listed.emplace_back(scratch_));
        readers.emplace_back(listed.back());
        numbered_.emplace_back(scratch_);
        advance(location);
    }
    // Neighbours in memory share an entry, so that an array of locks takes little memory.
    constexpr uint32_t neighbours = 8;
    tsl::robin_map<uint64_t, std::array<uint32_t, neighbours>, HandleHash> counts;
    while (!earliest_first.empty()) {
        auto [acquisition, location] = earliest_first.top();
        earliest_first.pop();
        acquisition.number = ++counts[acquisition.lock / neighbours][acquisition.lock % neighbours];
        numbered_[location].push(acquisition);
        advance(location);
    }
}

const Spool<LockOrder::Acquisition>& LockOrder::of(uint32_t location) {
    if (numbered_.empty()) number_all();
    return numbered_[location];
}

}  // namespace rankscope::otf2
