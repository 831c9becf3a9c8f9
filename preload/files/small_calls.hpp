#pragma once

#include "preload/runtime/thread.hpp"
#include "writers/journal/cells.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::files {

// A thread's small calls that follow each other closely. They are timed one by one, and summed up in
// records that grow where they stand in the journal. The first of a batch is an ordinary call.
class SmallCalls {
public:
    struct Key {
        uint32_t site;
        uint32_t handle;
        bool operator==(const Key&) const = default;
    };

    explicit SmallCalls(double ns_per_tick)
        : short_ticks_(static_cast<uint64_t>(100e3 / ns_per_tick)),
          batch_ticks_(static_cast<uint64_t>(10e6 / ns_per_tick)) {}

    bool are_last_in(journal::StreamWriter& stream) const { return mark_.is_end_of(stream); }
    bool may_take_call_at(uint64_t now) const {
        return now - last_return_ < short_ticks_ && now < batch_end_;
    }

    // After an ordinary call.
    void begin(journal::StreamWriter& stream, uint64_t returned) {
        mark_.move_to_end_of(stream);
        last_return_ = returned;
        batch_end_ = returned + batch_ticks_;
        count_ = 0;
    }

    [[gnu::always_inline]] void add(Thread& thread, Key key, uintptr_t return_address,
                                    journal::IoOperation operation, uint64_t started, uint64_t bytes) {
        last_return_ = std::max(thread.now().ticks, started);
        const uint64_t ticks = last_return_ - started;
        // A long call is a batch of its own, and so keeps its true times.
        if (ticks >= short_ticks_ || !are_last_in(thread.location().stream)) [[unlikely]]
            batch_end_ = count_ = 0;
        for (const Entry& entry : std::span(entries_.data(), count_)) {
            if (entry.key != key) continue;
            entry.cells.set(last_return_cell, last_return_);
            entry.cells.add(ticks_cell, ticks);
            return entry.count(bytes);
        }
        append(thread, return_address,
               {{started}, key.site, operation, key.handle, false, {bytes}, {1}, {ticks}, {last_return_}});
    }

    // For a character that stdio's buffer has, or has room for. Timing that would take several times as long
    // as the call. False if the batch has no record yet of that instruction and handle.
    [[gnu::always_inline]] bool add_untimed(uintptr_t return_address, uint32_t handle) const {
        for (const Entry& entry : std::span(entries_.data(), count_)) {
            if (entry.return_address == return_address && entry.key.handle == handle)
                return entry.count(1), true;
        }
        return false;
    }

private:
    enum Cell { last_return_cell, ticks_cell, calls_cell, bytes_cell };

    struct Entry {
        Key key;
        uintptr_t return_address;
        journal::Cells cells;

        void count(uint64_t bytes) const {
            cells.add(calls_cell, 1);
            cells.add(bytes_cell, bytes);
        }
    };

    [[gnu::noinline]] void append(Thread& thread, uintptr_t return_address, journal::FoldedIo record) {
        if (count_ == entries_.size()) count_ = 0;
        record.begins_batch = count_ == 0;
        thread.write(record);
        if (!mark_.move_to_end_of(thread.location().stream) || batch_end_ == 0) {
            count_ = 0;
        } else {
            entries_[count_++] = {
                {record.site, record.handle}, return_address, {thread.location().stream.end()}};
        }
    }

    journal::StreamMark mark_;
    uint64_t last_return_ = 0;
    uint64_t batch_end_ = 0;
    uint64_t short_ticks_;
    uint64_t batch_ticks_;
    size_t count_ = 0;
    std::array<Entry, 32> entries_{};
    static_assert(32 * 2 * sizeof(journal::FoldedIo) <= journal::changeable_bytes);
};

struct ThreadState {
    static constexpr Source::Id source = Source::files;

    SmallCalls* small_calls;
};

}  // namespace rankscope::files
#pragma GCC visibility pop
