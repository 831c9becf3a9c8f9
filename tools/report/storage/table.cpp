#include "tools/report/storage/table.hpp"

#include <algorithm>
#include <tuple>

#include "tools/report/storage/packing.hpp"

namespace rankscope::report {

void UntypedTable::write(uint64_t key, uint32_t origin, const void* records, size_t count) {
    // Each thread keeps a buffer for its largest chunk.
    constexpr size_t most_records = 1 << 14;
    for (; count > most_records; count -= most_records) {
        write(key, origin, records, most_records);
        records = static_cast<const uint64_t*>(records) + most_records * words_;
    }
    std::byte* packed = packing::thread_buffer(packing::largest_size(count, words_));
    Chunk chunk{key, 0, origin, static_cast<uint32_t>(count), 0, 0};
    chunk.bytes = static_cast<uint32_t>(packing::pack(records, count, words_, packed));
    store_.keep(chunk, packed);
    const std::lock_guard lock(mutex_);
    chunks_.push_back(chunk);
}

void UntypedTable::read(const Chunk& chunk, void* records) const {
    packing::unpack(store_.fetch(chunk), chunk.records, words_, records);
}

void UntypedTable::finish_writing() {
    store_.distribute(chunks_, readers_);
    std::stable_sort(chunks_.begin(), chunks_.end(), [](const Chunk& a, const Chunk& b) {
        return std::tie(a.key, a.origin) < std::tie(b.key, b.origin);
    });
}

void UntypedTable::clear() {
    for (const Chunk& chunk : chunks_) store_.release(chunk);
    chunks_ = std::vector<Chunk>();
}

std::span<const Chunk> UntypedTable::chunks(uint64_t first_key, uint64_t last_key) const {
    const auto first = std::partition_point(chunks_.begin(), chunks_.end(),
                                            [&](const Chunk& chunk) { return chunk.key < first_key; });
    return {first, std::partition_point(first, chunks_.end(),
                                        [&](const Chunk& chunk) { return chunk.key <= last_key; })};
}

}  // namespace rankscope::report
