#pragma once

#include <array>
#include <atomic>
#include <bit>

#include "writers/journal/codec/hash.hpp"

namespace rankscope::phases {

// A hash table that is read without a lock. It has room for `capacity` entries, and none is ever removed.
// Its users take turns at changing it.
template <typename Value, size_t capacity>
class LookupTable {
public:
    const Value* find(uint64_t key) const { return slots_[index_of(key)].load_if(key); }
    size_t size() const { return size_.load(std::memory_order_relaxed); }

    // False if there is no room.
    bool set(uint64_t key, const Value* value) {
        Slot& slot = slots_[index_of(key)];
        if (slot.value == nullptr) {
            if (size() == capacity) return false;
            ++size_;
            slot.key = key;
        }
        slot.value.store(value, std::memory_order_release);
        return true;
    }

private:
    struct Slot {
        uint64_t key;
        std::atomic<const Value*> value;

        const Value* load_if(uint64_t wanted) const {
            const Value* found = value.load(std::memory_order_acquire);
            return found != nullptr && key == wanted ? found : nullptr;
        }
    };
    static constexpr size_t slot_count = std::bit_ceil(capacity + capacity / 4);

    // Of the key's slot, or of the empty one where it belongs.
    size_t index_of(uint64_t key) const {
        size_t index = hash_of(key) % slot_count;
        while (slots_[index].value.load(std::memory_order_acquire) != nullptr && slots_[index].key != key)
            index = (index + 1) % slot_count;
        return index;
    }

    std::array<Slot, slot_count> slots_{};
    std::atomic<size_t> size_ = 0;
};

}  // namespace rankscope::phases
