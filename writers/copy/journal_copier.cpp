#include "writers/copy/journal_copier.hpp"

#include <algorithm>

namespace rankscope::journal {
namespace {

uint64_t without_records(uint64_t progress) {
    return progress - buffered_bytes(progress);
}

// Blocks that are stored later may use requests.
BufferHeader empty_buffer(uint64_t progress) {
    return {BufferHeader::expected_magic, 1, without_records(progress), {}, {}};
}

BufferHeader read_header(const File& live, uint32_t location) {
    // The process may be changing it.
    for (BufferHeader header{}, again{};; header = again) {
        live.read_at(buffer_offset(location), &again, sizeof again);
        if (header.progress == again.progress) return again;
    }
}

}  // namespace

JournalCopier::JournalCopier(const LocalJournal& local, JournalFiles files)
    : local_(local), control_(local.control()), files_(std::move(files)) {
    if (control_.taken == 0) return;
    files_.live.read_at(0, &start_, sizeof start_);
    while (buffers_.size() < control_.locations) {
        const BufferHeader header = read_header(files_.live, static_cast<uint32_t>(buffers_.size()));
        if (header.magic != BufferHeader::expected_magic) break;
        buffers_.push_back({without_records(header.progress)});
    }
}

void JournalCopier::noting_failure(auto work) try {
    work();
    control_.error = 0;
} catch (const std::system_error& failure) {
    control_.error = failure.code().value();
    // A full disk mostly still lets bytes be overwritten.
    if (std::exchange(start_.copy.error, control_.error) != control_.error)
        files_.live.write_at(0, bytes_of(start_));
    throw;
}

uint64_t JournalCopier::store_queued() {
    const uint64_t queued = control_.queued;
    // A location that is defined must have a buffer.
    for (; buffers_.size() < control_.locations; buffers_.emplace_back())
        files_.live.write_at(buffer_offset(static_cast<uint32_t>(buffers_.size())),
                             bytes_of(empty_buffer(0)));
    blocks_.store_until(queued);
    return queued;
}

void JournalCopier::store_blocks() {
    noting_failure([&] { store_queued(); });
}

std::optional<JournalCopier::Snapshot> JournalCopier::take_snapshot(uint32_t location, bool is_final) const {
    BufferHeader header = read_header(local_.live(), location);
    if (header.magic != BufferHeader::expected_magic) return std::nullopt;
    if (!is_final) header.uses_requests = 1;
    const CopiedBuffer before = buffers_[location];
    const bool is_new_block = spilled_blocks(header.progress) != spilled_blocks(before.progress);
    const size_t known = is_new_block ? 0 : buffered_bytes(before.progress);
    const size_t first = known - std::min(known, changeable_bytes);
    std::string bytes(std::clamp<size_t>(buffered_bytes(header.progress), first, buffer_capacity) - first,
                      '\0');
    local_.live().read_at(buffer_offset(location) + sizeof header + first, bytes.data(), bytes.size());
    // If the buffer was spilled meanwhile, its records are in the queue.
    if (spilled_blocks(read_header(local_.live(), location).progress) != spilled_blocks(header.progress))
        return std::nullopt;
    const CopiedBuffer now{header.progress,
                           checksum(&header, sizeof header) ^ checksum(bytes.data(), bytes.size())};
    if (now.progress == before.progress && now.checksum == before.checksum) return std::nullopt;
    return Snapshot{location, header, first, std::move(bytes), now};
}

void JournalCopier::write(const Snapshot& snapshot) {
    const uint64_t offset = buffer_offset(snapshot.location);
    const uint64_t progress = snapshot.header.progress;
    if (spilled_blocks(progress) != spilled_blocks(buffers_[snapshot.location].progress))
        files_.live.write_at(offset, bytes_of(empty_buffer(progress)));
    files_.live.write_at(offset + sizeof(BufferHeader) + snapshot.offset, snapshot.bytes);
    files_.live.write_at(offset, bytes_of(snapshot.header));
    buffers_[snapshot.location] = snapshot.copied;
}

void JournalCopier::copy_all(bool is_final, const std::function<void()>& note_time) {
    noting_failure([&] {
        // Read first and written last, so that it never promises more than was copied.
        LiveFileStart start{};
        std::vector<Snapshot> snapshots;
        // Totals cannot be cut at an earlier time, so no block should be summed between the time and the
        // snapshots.
        for (int tries = 0; tries < 5; ++tries) {
            const uint64_t stored = store_queued();
            note_time();
            const uint64_t running_until = control_.running_until_ns;
            start.copy = {running_until, ~running_until, is_final ? 1U : 0U, 0};
            local_.live().read_at(0, &start.process, sizeof start.process);
            snapshots.clear();
            for (uint32_t location = 0; location < control_.locations; ++location) {
                if (location == buffers_.size()) store_queued();
                if (auto snapshot = take_snapshot(location, is_final))
                    snapshots.push_back(std::move(*snapshot));
            }
            if (!keeps_totals(start.process.stop) || control_.queued == stored) break;
        }
        blocks_.keep_totals();
        // The blocks before these records, and the definitions that they use.
        store_queued();
        blocks_.store_samples();
        for (const Snapshot& snapshot : snapshots) write(snapshot);
        files_.live.write_at(0, bytes_of(start));
        start_ = start;
    });
}

void JournalCopier::close() {
    files_.blocks.close();
    files_.live.close();
}

}  // namespace rankscope::journal
