#pragma once

#include "tools/report/storage/table.hpp"

namespace rankscope::report {

// Walks through the records of some chunks by their `start`, merging those of different locations.
template <typename Record>
class Cursor {
public:
    Cursor(const Table<Record>& table, std::span<const Chunk> chunks, uint64_t skipped = 0) : table_(&table) {
        while (!chunks.empty()) {
            sources_.emplace_back().chunks =
                take_group(chunks, [](const Chunk& chunk) { return chunk.origin; });
        }
        if (sources_.size() == 1) {
            for (auto& rest = sources_[0].chunks; !rest.empty() && rest[0].records <= skipped;
                 rest = rest.subspan(1)) {
                skipped -= rest[0].records;
            }
        }
        choose();
        for (; skipped > 0 && current_ != nullptr; --skipped) advance();
    }

    // Null at the end.
    const Record* get() const { return current_; }
    uint32_t location() const { return location_; }
    void advance() {
        if (++current_ == end_) choose();
    }

private:
    struct Source {
        std::span<const Chunk> chunks;
        std::vector<Record> records;
        size_t next = 0;
        uint32_t location = 0;
    };

    // Hands out a whole chunk if there is one source, and otherwise the earliest record.
    void choose() {
        Source* earliest = nullptr;
        for (Source& source : sources_) {
            if (source.next == source.records.size()) {
                if (source.chunks.empty()) continue;
                table_->load(source.chunks[0], source.records);
                source.location = source.chunks[0].origin;
                source.chunks = source.chunks.subspan(1);
                source.next = 0;
            }
            if (earliest == nullptr ||
                source.records[source.next].start < earliest->records[earliest->next].start) {
                earliest = &source;
            }
        }
        current_ = nullptr;
        if (earliest == nullptr) return;
        location_ = earliest->location;
        current_ = &earliest->records[earliest->next];
        earliest->next = sources_.size() == 1 ? earliest->records.size() : earliest->next + 1;
        end_ = earliest->records.data() + earliest->next;
    }

    const Table<Record>* table_;
    std::vector<Source> sources_;
    const Record* current_ = nullptr;
    const Record* end_ = nullptr;
    uint32_t location_ = 0;
};

}  // namespace rankscope::report
