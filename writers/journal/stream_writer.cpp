#include "writers/journal/stream_writer.hpp"

#include <sys/mman.h>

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
    is_only_summed_ = keeps_totals(journal_.stopped());
    allow_next_page();
}

void StreamWriter::allow_next_page() {
    const size_t page = (static_cast<size_t>(next_ - buffer_) + slack) / page_size * page_size;
    limit_ = buffer_ + page + page_size - slack;
}

void StreamWriter::make_room() noexcept {
    if (!is_full()) return allow_next_page();

    const uint64_t start = journal_.read_clock().ticks;
    const char* first = buffer_ + sizeof(BufferHeader);
    const uint32_t location = location_ | (is_only_summed_ ? BlockHeader::totals_flag : 0);
    // If the block cannot be written, the buffer in the file stays as it is, and is the last block.
    if (header().magic == 0 ||
        !journal_.append(location, blocks_spilled_, {first, static_cast<size_t>(next_ - first)}))
        discard();
    ++blocks_spilled_;
    begin_block();
    write(TracerWork{start, journal_.read_clock().ticks - start});
}

void StreamWriter::discard() noexcept {
    if (header().magic == BufferHeader::expected_magic) make_private(buffer_, buffer_size);
}

}  // namespace rankscope::journal
