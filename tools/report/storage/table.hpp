#pragma once

#include <span>
#include <type_traits>
#include <utility>

#include "tools/report/storage/store.hpp"

namespace rankscope::report {

inline uint64_t count_records(std::span<const Chunk> chunks) {
    uint64_t total = 0;
    for (const Chunk& chunk : chunks) total += chunk.records;
    return total;
}

// The part of Table that does not depend on the type of record.
class UntypedTable {
public:
    UntypedTable(Store& store, size_t words, ReadBy readers)
        : store_(store), words_(words), readers_(readers) {}
    UntypedTable(const UntypedTable&) = delete;
    UntypedTable& operator=(const UntypedTable&) = delete;
    ~UntypedTable() { clear(); }

    // Every process must call it.
    void finish_writing();
    void clear();

    // By key, then by origin, and then in the order of writing.
    std::span<const Chunk> chunks() const { return chunks_; }
    std::span<const Chunk> chunks(uint64_t first_key, uint64_t last_key) const;
    std::span<const Chunk> chunks(uint64_t key) const { return chunks(key, key); }

protected:
    void write(uint64_t key, uint32_t origin, const void* records, size_t count);
    void read(const Chunk& chunk, void* records) const;

private:
    Store& store_;
    size_t words_;
    ReadBy readers_;
    std::mutex mutex_;
    std::vector<Chunk> chunks_;
};

// Records of one type, filed by key. Any thread may write until finish_writing(), and read from then on.
template <typename Record>
class Table : public UntypedTable {
    static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) % 8 == 0);

public:
    explicit Table(Store& store, ReadBy readers = ReadBy::leader)
        : UntypedTable(store, sizeof(Record) / 8, readers) {}

    void put(uint64_t key, uint32_t origin, std::span<const Record> records) {
        if (!records.empty()) write(key, origin, records.data(), records.size());
    }
    void put(uint32_t key, std::span<const Record> records) { put(key, key, records); }

    void load(const Chunk& chunk, std::vector<Record>& records) const {
        records.resize(chunk.records);
        read(chunk, records.data());
    }
    void load_all(uint64_t key, std::vector<Record>& records) const {
        const std::span<const Chunk> some = chunks(key);
        records.resize(count_records(some));
        Record* next = records.data();
        for (const Chunk& chunk : some) read(chunk, std::exchange(next, next + chunk.records));
    }
    template <typename Visit>
    void for_each(std::span<const Chunk> some, Visit&& visit) const {
        std::vector<Record> records;
        for (const Chunk& chunk : some) {
            load(chunk, records);
            for (const Record& record : records) visit(record);
        }
    }
    void for_each(uint64_t key, auto&& visit) const { for_each(chunks(key), visit); }
    void for_each(auto&& visit) const { for_each(chunks(), visit); }

    std::vector<Record> all(uint64_t key) const {
        std::vector<Record> records;
        load_all(key, records);
        return records;
    }
    // For tables with one record for each key.
    Record only(uint64_t key) const { return all(key).at(0); }
};

void finish_writing(auto&... tables) {
    (tables.finish_writing(), ...);
}

void clear(auto&... tables) {
    (tables.clear(), ...);
}

// Takes from the front of `chunks` all those for which `group` gives the same as for the first.
template <typename Group>
std::span<const Chunk> take_group(std::span<const Chunk>& chunks, Group&& group) {
    size_t size = 1;
    while (size < chunks.size() && group(chunks[size]) == group(chunks[0])) ++size;
    const std::span<const Chunk> taken = chunks.first(size);
    chunks = chunks.subspan(size);
    return taken;
}

constexpr uint64_t pair_key(uint64_t high, uint64_t low) {
    return high << 32 | low;
}

}  // namespace rankscope::report
