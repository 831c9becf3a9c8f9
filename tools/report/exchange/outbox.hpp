#pragma once

#include <algorithm>

#include "tools/report/exchange/key_map.hpp"
#include "tools/report/exchange/table.hpp"

namespace rankscope::report {

// Gathers one thread's records into chunks for a table, in a lane for each key.
template <typename Record>
class Outbox {
public:
    struct Lane {
        uint64_t key = 0;
        uint64_t written = 0;
        std::vector<Record> records;
    };
    // Finds a record again, for as long as it has not been written.
    struct Ticket {
        size_t lane = 0;
        uint64_t position = 0;
    };

    // The newest `held_back` records of a lane stay open to correction when the others are written.
    Outbox(Table<Record>& table, uint32_t origin, size_t chunk_records, size_t held_back = 0)
        : table_(table), origin_(origin), chunk_records_(chunk_records), held_back_(held_back) {}

    // The lane for `key`, with room for one more record.
    std::vector<Record>& lane(uint64_t key) {
        if (++added_ == most_held) [[unlikely]]
            limit_memory();
        if (current_ == nullptr || current_->key != key) turn_to(key);
        if (current_->records.size() >= chunk_records_ + held_back_) [[unlikely]]
            write(*current_, chunk_records_);
        return current_->records;
    }
    // Assigned in place: push_back would copy it from the stack before its fields have been stored, and
    // stall.
    [[gnu::always_inline]] Record& add(uint64_t key, Record record) {
        return lane(key).emplace_back() = record;
    }

    Ticket last_added() const {
        return {static_cast<size_t>(current_ - lanes_.data()),
                current_->written + current_->records.size() - 1};
    }
    uint64_t key_of(const Ticket& ticket) const { return lanes_[ticket.lane].key; }
    Record* find(const Ticket& ticket) {
        Lane& lane = lanes_[ticket.lane];
        return ticket.position < lane.written ? nullptr : &lane.records[ticket.position - lane.written];
    }

    void flush() {
        for (Lane& lane : lanes_) {
            while (!lane.records.empty()) write(lane, std::min(lane.records.size(), chunk_records_));
            lane.records.shrink_to_fit();
        }
    }

private:
    static constexpr size_t most_held = 1 << 16;

    [[gnu::noinline]] void turn_to(uint64_t key) {
        const auto [entry, added] = indices_.try_emplace(key, lanes_.size());
        if (added) lanes_.push_back({key, 0, {}});
        current_ = &lanes_[entry->second];
    }

    [[gnu::noinline]] void write(Lane& lane, size_t count) {
        table_.put(lane.key, origin_, {lane.records.data(), count});
        lane.records.erase(lane.records.begin(), lane.records.begin() + count);
        lane.written += count;
    }

    [[gnu::noinline]] void limit_memory() {
        added_ = 0;
        size_t held = 0;
        for (const Lane& lane : lanes_) held += lane.records.capacity();
        if (held > most_held) flush();
    }

    Table<Record>& table_;
    uint32_t origin_;
    size_t chunk_records_;
    size_t held_back_;
    size_t added_ = 0;
    std::vector<Lane> lanes_;
    KeyMap<size_t> indices_;
    Lane* current_ = nullptr;
};

}  // namespace rankscope::report
