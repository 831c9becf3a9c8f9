#include "writers/copy/block_store.hpp"

#include <span>

namespace rankscope::journal {
namespace {

constexpr size_t bytes_at_once = 4 * buffer_size;

BlockHeader header_at(std::string_view blocks) {
    BlockHeader header{};
    blocks.copy(reinterpret_cast<char*>(&header), sizeof header);
    return header;
}

}  // namespace

BlockStore::BlockStore(const LocalJournal& local, const JournalFiles& files)
    : local_(local), control_(local.control()), files_(files) {}

void BlockStore::store_until(uint64_t queued) {
    for (uint64_t taken = control_.taken; taken < queued;) {
        const std::string_view blocks = read_whole_blocks(taken, queued);
        store(blocks);
        control_.taken = taken += blocks.size();
        // At twice the pace, the totals have caught up by the time that the limit is reached.
        if (control_.nears_limit && std::atomic_ref(control_.process.stop) == Stop::none)
            totals_.sum_stored(2 * blocks.size());
    }
    std::string().swap(bytes_);
}

std::string_view BlockStore::read_queue(uint64_t offset, size_t size) {
    if (offset + size <= LocalJournal::queue_front_size) return {local_.queue_front() + offset, size};
    if (bytes_.size() < size) bytes_.resize(size);
    return {bytes_.data(), local_.queue().read_at(offset, bytes_.data(), size)};
}

std::string_view BlockStore::read_whole_blocks(uint64_t taken, uint64_t queued) {
    for (size_t wanted = std::min<uint64_t>(queued - taken, bytes_at_once);;) {
        const std::string_view read = read_queue(taken - control_.queue_start, wanted);
        size_t whole = 0;
        while (whole + sizeof(BlockHeader) <= read.size()) {
            const size_t end = whole + sizeof(BlockHeader) + header_at(read.substr(whole)).size;
            if (end > read.size()) break;
            whole = end;
        }
        if (whole > 0) return read.substr(0, whole);
        if (read.size() < wanted || wanted == queued - taken)
            throw std::system_error(EIO, std::generic_category(), "the journal in memory is damaged");
        wanted = std::min<uint64_t>(queued - taken, 2 * wanted);
    }
}

void BlockStore::collect_samples() {
    const size_t earlier = samples_.samples.size();
    if (collect_samples_) collect_samples_(samples_);
    if (!keeps_totals(std::atomic_ref(control_.process.stop))) return;
    for (const totals::TakenSample& sample : std::span(samples_.samples).subspan(earlier))
        totals_.await(sample);
}

void BlockStore::store_samples() {
    collect_samples();
    totals_.move_places_to(samples_.places);
    if (samples_.empty()) return;
    // Times are stored as differences.
    std::ranges::stable_sort(samples_.samples, {},
                             [](const totals::TakenSample& sample) { return sample.time.ticks; });
    std::string block = encode(samples_);
    const BlockHeader header = describe_block(BlockHeader::samples, 0, block, {});
    files_.blocks.write_at(control_.stored, block.insert(0, bytes_of(header)));
    control_.stored += block.size();
    samples_ = {};
}

void BlockStore::store(std::string_view blocks) {
    if (keeps_totals(std::atomic_ref(control_.process.stop))) collect_samples();
    size_t unwritten = 0;
    auto write_until = [&](size_t end) {
        files_.blocks.write_at(control_.stored, blocks.substr(unwritten, end - unwritten));
        control_.stored += end - unwritten;
    };
    for (size_t next = 0; next < blocks.size();) {
        const BlockHeader header = header_at(blocks.substr(next));
        const std::string_view contents = blocks.substr(next + sizeof header, header.size);
        const size_t start = std::exchange(next, next + sizeof header + header.size);
        if (header.location == BlockHeader::definitions) {
            totals_.note_definition(contents);
        } else if ((header.location & BlockHeader::totals_flag) != 0) {
            write_until(start);
            unwritten = next;
            totals_.add(header, contents);
        }
    }
    write_until(blocks.size());
    totals_.store_changed();
}

}  // namespace rankscope::journal
