#pragma once

#include <algorithm>

#include "tools/report/storage/key_map.hpp"
#include "tools/report/storage/table.hpp"

namespace rankscope::report {

// Gathers one thread's records into chunks for a table, with a buffer for each key.
template <typename Record>
class TableWriter {
public:
    struct Buffer {
        uint64_t key = 0;
        uint64_t written = 0;
        std::vector<Record> records;
    };
    // Finds a record again, for as long as it has not been written.
    struct Handle {
        size_t buffer = 0;
        uint64_t position = 0;
    };

    // The newest `held_back` records of a buffer stay open to correction when the others are written.
    TableWriter(Table<Record>& table, uint32_t origin, size_t chunk_records, size_t held_back = 0)
        : table_(table), origin_(origin), chunk_records_(chunk_records), held_back_(held_back) {}

    // The buffer for `key`, with room for one more record.
    std::vector<Record>& buffer(uint64_t key) {
        if (++added_ == most_held) [[unlikely]]
            limit_memory();
        if (current_ == nullptr || current_->key != key) switch_to(key);
        if (current_->records.size() >= chunk_records_ + held_back_) [[unlikely]]
            write(*current_, chunk_records_);
        return current_->records;
    }
    // Assigned in place: push_back would copy it from the stack before its fields have been stored, and
    // stall.
    [[gnu::always_inline]] Record& add(uint64_t key, Record record) {
        return buffer(key).emplace_back() = record;
    }

    Handle last_added() const {
        return {static_cast<size_t>(current_ - buffers_.data()),
                current_->written + current_->records.size() - 1};
    }
    uint64_t key_of(const Handle& handle) const { return buffers_[handle.buffer].key; }
    Record* find(const Handle& handle) {
        Buffer& buffer = buffers_[handle.buffer];
        return handle.position < buffer.written ? nullptr : &buffer.records[handle.position - buffer.written];
    }

    void flush() {
        for (Buffer& buffer : buffers_) {
            while (!buffer.records.empty()) write(buffer, std::min(buffer.records.size(), chunk_records_));
            buffer.records.shrink_to_fit();
        }
    }

private:
    static constexpr size_t most_held = 1 << 16;

    [[gnu::noinline]] void switch_to(uint64_t key) {
        const auto [entry, added] = indices_.try_emplace(key, buffers_.size());
        if (added) buffers_.push_back({key, 0, {}});
        current_ = &buffers_[entry->second];
    }

    [[gnu::noinline]] void write(Buffer& buffer, size_t count) {
        table_.put(buffer.key, origin_, {buffer.records.data(), count});
        buffer.records.erase(buffer.records.begin(), buffer.records.begin() + count);
        buffer.written += count;
    }

    [[gnu::noinline]] void limit_memory() {
        added_ = 0;
        size_t held = 0;
        for (const Buffer& buffer : buffers_) held += buffer.records.capacity();
        if (held > most_held) flush();
    }

    Table<Record>& table_;
    uint32_t origin_;
    size_t chunk_records_;
    size_t held_back_;
    size_t added_ = 0;
    std::vector<Buffer> buffers_;
    KeyMap<size_t> indices_;
    Buffer* current_ = nullptr;
};

}  // namespace rankscope::report
