#pragma once

#include "tools/report/replay/lanes.hpp"

namespace rankscope::report {

// When a rank's latest calls began, in the run and in the replay.
class History {
public:
    // `capacity` is a power of two.
    explicit History(size_t capacity) : measured_(capacity), replayed_(capacity), mask_(capacity - 1) {}

    void add(Ticks measured, const Lanes& replayed) {
        measured_[count_ & mask_] = measured;
        replayed_[count_++ & mask_] = replayed;
    }
    const Lanes& latest() const { return replayed_[(count_ - 1) & mask_]; }

    // A moment that has been forgotten moves as the oldest call that is remembered.
    [[gnu::always_inline]] Lanes replayed(Ticks time) const {
        const size_t slot = last_not_after(time) & mask_;
        return replayed_[slot] + static_cast<double>(static_cast<int64_t>(time - measured_[slot]));
    }

private:
    // Nearly always one of the newest.
    uint64_t last_not_after(Ticks time) const {
        const uint64_t oldest = count_ - std::min(count_, mask_ + 1);
        uint64_t index = count_ - 1;
        while (index > oldest && measured_[index & mask_] > time) --index;
        return index;
    }

    std::vector<Ticks> measured_;
    std::vector<Lanes> replayed_;
    uint64_t mask_;
    uint64_t count_ = 0;
};

}  // namespace rankscope::report
