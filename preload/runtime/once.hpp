#pragma once

#include <atomic>

namespace rankscope {

// For something that only the first of many calls must do. No thread waits for it, and later calls only read.
class Once {
public:
    bool is_first() { return !done_.load(std::memory_order_relaxed) && !done_.exchange(true); }

private:
    std::atomic<bool> done_ = false;
};

}  // namespace rankscope
