#include "preload/runtime/shared_table.hpp"

#include <sys/mman.h>

#include <new>

namespace rankscope {

SharedTable::Slots SharedTable::Slots::allocate(unsigned shift) {
    void* memory = mmap(nullptr, Slots{shift}.count() * sizeof(Slot), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    return {reinterpret_cast<uintptr_t>(memory) + shift};
}

void SharedTable::Slots::put(uint64_t key, uint64_t value) const {
    size_t index = index_of(key);
    while ((*this)[index].value.load(std::memory_order_relaxed) != 0) index = next(index);
    (*this)[index].key_and_value.store(key ^ value, std::memory_order_relaxed);
    (*this)[index].value.store(value, std::memory_order_release);
}

// The array stays mapped, since a reader may still be in it, and reads as empty.
void SharedTable::Slots::release_memory() const {
    madvise(&(*this)[0], count() * sizeof(Slot), MADV_DONTNEED);
}

SharedTable::SharedTable() : slots_(Slots::allocate(64 - 12)) {}

void SharedTable::add(uint64_t key, uint64_t value) {
    Slots slots = slots_.load(std::memory_order_relaxed);
    // In a large table, the cache misses cost more than a longer search does.
    const size_t most = slots.count() < 65536 ? slots.count() / 2 : slots.count() / 5 * 4;
    if (size() >= most) {
        const Slots old = slots;
        slots = Slots::allocate(old.shift() - 1);
        for (size_t index = 0; index < old.count(); ++index) {
            if (const uint64_t kept = old[index].value; kept != 0)
                slots.put(old[index].key_and_value ^ kept, kept);
        }
        slots_.store(slots, std::memory_order_release);
        old.release_memory();
    }
    slots.put(key, value);
    ++size_;
}

void SharedTable::clear() {
    const Slots slots = slots_.load(std::memory_order_relaxed);
    for (size_t index = 0; index < slots.count(); ++index) {
        slots[index].value.store(0, std::memory_order_relaxed);
        slots[index].key_and_value.store(0, std::memory_order_relaxed);
    }
    size_ = 0;
}

}  // namespace rankscope
