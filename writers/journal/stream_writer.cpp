#include "writers/journal/stream_writer.hpp"

#include <sys/mman.h>

#include <utility>

#include "writers/journal/records/general.hpp"

namespace rankscope::journal {

StreamWriter::StreamWriter(JournalWriter& journal, uint32_t location)
    : buffer_(journal.map_buffer(location)), location_(location), journal_(journal) {
    if (buffer_ == nullptr) {
        void* memory = mmap(nullptr, buffer_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) throw std::bad_alloc();
        buffer_ = static_cast<char*>(memory);
    }
    header().magic = BufferHeader::expected_magic;
    begin_block();
}

StreamWriter::~StreamWriter() {
    munmap(buffer_, buffer_size);
}

void StreamWriter::begin_block() {
    char* first = buffer_ + sizeof(BufferHeader);
    progress_base_ = (uint64_t{blocks_spilled_} << 32) - reinterpret_cast<uintptr_t>(first);
    previous_ = {};
    commit(first);
    touch_ahead();
}

// A page of a file faults on its first write after each write-back. Provoking that here lets the caller
// keep such faults out of the application's count.
void StreamWriter::touch_ahead() {
    const size_t page = (static_cast<size_t>(next_ - buffer_) + slack) / page_size * page_size;
    *static_cast<volatile char*>(buffer_ + page + page_size - 1) = 0;
    limit_ = buffer_ + page + page_size - slack;
}

// Two places are written in turn, so that a kill leaves one of them whole.
bool StreamWriter::store_totals() {
    const uint32_t blocks = blocks_spilled_ + 1;
    std::string bytes = summer_.encoded_totals();
    BlockPlace& place = places_of_totals_[blocks % 2];
    if (bytes.size() > place.size) place = journal_.reserve(bytes.size() * 3 / 2);
    bytes.resize(place.size);
    return journal_.write(place, location_ | BlockHeader::totals_flag, blocks, bytes);
}

bool StreamWriter::keep(std::string_view records) noexcept try {
    if (!summer_.add) {
        const Stop stop = journal_.stopped();
        // The block in which the trace ends is still part of it.
        if (stop != Stop::profile_mode) {
            spilled_.push_back(journal_.reserve(records.size()));
            if (!journal_.write(spilled_.back(), location_, blocks_spilled_, records)) return false;
            if (!keeps_totals(stop)) return true;
            spilled_.pop_back();
        }
        // Totals cover the whole run, and a run that stays within its limits pays nothing for them.
        summer_ = journal_.make_block_summer();
        for (const BlockPlace& earlier : std::exchange(spilled_, {}))
            summer_.add(journal_.read_back(earlier));
    }
    summer_.add(records);
    return store_totals();
} catch (const std::exception&) {
    journal_.stop(Stop::out_of_memory, 0);
    return false;
}

void StreamWriter::make_room() noexcept {
    if (!is_full()) return touch_ahead();

    const uint64_t start = journal_.read_clock().ticks;
    const char* first = buffer_ + sizeof(BufferHeader);
    // If the block cannot be written, the buffer in the file stays as it is, and is the last block.
    if (header().magic == 0 || !keep({first, static_cast<size_t>(next_ - first)})) discard();
    ++blocks_spilled_;
    begin_block();
    write(TracerWork{start, journal_.read_clock().ticks - start});
}

void StreamWriter::discard() noexcept {
    if (header().magic == BufferHeader::expected_magic) make_private(buffer_, buffer_size);
}

}  // namespace rankscope::journal
