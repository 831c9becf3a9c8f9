#pragma once

#include <tsl/robin_map.h>

#include <deque>

#include "writers/journal/journal_reader.hpp"
#include "writers/otf2/events/spool.hpp"

namespace rankscope::otf2 {

// The locks that one location holds. Of a nest lock, only the outermost acquisition and release count.
class HeldLocks {
public:
    // Where to keep the acquisition's number, or null if it does not count.
    uint32_t* acquire(uint32_t lock) {
        if (locks_.size() == most_held && !locks_.contains(lock)) return nullptr;
        Held& held = locks_[lock];
        return ++held.depth == 1 ? &held.number : nullptr;
    }

    // That number, if the release counts.
    std::optional<uint32_t> release(uint32_t lock) {
        const auto held = locks_.find(lock);
        if (held == locks_.end() || --held.value().depth > 0) return std::nullopt;
        const uint32_t number = held->second.number;
        locks_.erase(held);
        return number;
    }

    void for_each(auto take) const {
        for (const auto& [lock, held] : locks_) take(lock, held.number);
    }

private:
    struct Held {
        uint32_t depth = 0;
        uint32_t number = 0;
    };

    // Bounds the memory. A thread that holds more locks at once gets no records for the further ones.
    static constexpr size_t most_held = 250'000;

    tsl::robin_map<uint32_t, Held> locks_;
};

// Numbers each lock's acquisitions 1, 2, 3 across the threads of a process: Scalasca hangs at a gap. A thread
// reads the clock while it holds the lock, so the order of times is that of the acquisitions.
class LockOrder {
public:
    struct Acquisition {
        uint64_t time;
        uint32_t lock;
        uint32_t number;
    };

    LockOrder(const journal::JournalReader& journal, uint64_t end, std::filesystem::path scratch)
        : journal_(journal), end_(end), scratch_(std::move(scratch)) {}

    // Those that count, in the location's order. The first call reads the whole journal.
    const Spool<Acquisition>& of(uint32_t location);

private:
    void list(uint32_t location, Spool<Acquisition>& acquisitions) const;
    void number_all();

    const journal::JournalReader& journal_;
    uint64_t end_;
    std::filesystem::path scratch_;
    std::deque<Spool<Acquisition>> numbered_;
};

}  // namespace rankscope::otf2
