#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace rankscope {

// A hash table of words that all threads read without a lock, while one at a time may change it. A reader
// then finds the right value or none. A key's highest bits must be well mixed, and no value is 0.
class SharedTable {
public:
    SharedTable();
    SharedTable(const SharedTable&) = delete;

    // 0 if there is none.
    [[gnu::always_inline]] uint64_t find(uint64_t key) const {
        const Slots slots = slots_.load(std::memory_order_acquire);
        for (size_t index = slots.index_of(key);; index = slots.next(index)) {
            const uint64_t value = slots[index].value.load(std::memory_order_acquire);
            if ((slots[index].key_and_value.load(std::memory_order_relaxed) ^ value) == key) [[likely]]
                return value;
            if (value == 0) return 0;
        }
    }

    // For a key that it does not have.
    void add(uint64_t key, uint64_t value);
    void clear();
    size_t size() const { return size_.load(std::memory_order_relaxed); }

private:
    struct Slot {
        std::atomic<uint64_t> key_and_value;  // their exclusive or, so that a half-written slot fits no key
        std::atomic<uint64_t> value;
    };

    // An array's address, and in its lowest bits the shift that turns a key into an index.
    struct Slots {
        uintptr_t word;

        static Slots allocate(unsigned shift);
        unsigned shift() const { return word % 64; }
        size_t count() const { return (UINT64_MAX >> shift()) + 1; }
        size_t index_of(uint64_t key) const { return key >> shift(); }
        size_t next(size_t index) const { return (index + 1) & (count() - 1); }
        Slot& operator[](size_t index) const { return reinterpret_cast<Slot*>(word - shift())[index]; }
        void put(uint64_t key, uint64_t value) const;
        void release_memory() const;
    };

    std::atomic<Slots> slots_;
    std::atomic<size_t> size_ = 0;
};

}  // namespace rankscope
