#include "writers/journal/journal_writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>

namespace rankscope::journal {
namespace {

File create(std::filesystem::path stem, const char* suffix) {
    return File::open(stem += suffix, O_RDWR | O_CREAT | O_EXCL);
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& stem, ProcessDefinition process, Owner owner)
    : owner_(std::move(owner)), live_(create(stem, live_suffix)), blocks_(create(stem, blocks_suffix)) {
    live_.lock_shared(writing_byte);
    header_ = reinterpret_cast<ProcessHeader*>(map(0, sizeof(ProcessHeader)));
    header_->version = format_version;
    header_->rank = process.rank;
    header_->ranks = process.ranks;
    header_->start_ticks = process.start.ticks;
    header_->magic = ProcessHeader::expected_magic;
    define(std::move(process));
}

JournalWriter::~JournalWriter() {
    munmap(header_, sizeof(ProcessHeader));
}

char* JournalWriter::map(size_t offset, size_t size) {
    // Written out first, so that a full disk is an error here and not a SIGBUS later.
    static char zeros[64 * 1024];
    for (size_t done = 0; done < size; done += sizeof zeros) {
        live_.write_at(offset + done, {zeros, std::min(sizeof zeros, size - done)});
    }
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, live_.descriptor(),
                         static_cast<off_t>(offset));
    if (mapping == MAP_FAILED) throw_errno("mmap");
    return static_cast<char*>(mapping);
}

char* JournalWriter::map_window(uint32_t location) noexcept try {
    return stopped() ? nullptr : map(window_offset(location), window_size);
} catch (const std::exception&) {
    stop(Stop::write_failed, errno);
    return nullptr;
}

bool JournalWriter::append(uint32_t location, uint32_t sequence, std::string_view contents) noexcept try {
    if (stopped()) return false;
    BlockHeader header{BlockHeader::expected_magic,
                       location,
                       sequence,
                       static_cast<uint32_t>(contents.size()),
                       read_clock(),
                       checksum(contents.data(), contents.size()),
                       0};
    header.header_checksum = checksum(header);
    const uint64_t offset = blocks_size_.fetch_add(sizeof header + contents.size());
    // The header goes last, so that a block is found only once it is whole.
    blocks_.write_at(offset + sizeof header, contents);
    blocks_.write_at(offset, {reinterpret_cast<const char*>(&header), sizeof header});
    return true;
} catch (const std::exception&) {
    stop(Stop::write_failed, errno);
    return false;
}

void JournalWriter::stop(Stop reason, int error) noexcept {
    if (stopped_.exchange(true)) return;
    header_->stop_ticks = read_clock().ticks;
    header_->stop_errno = error;
    header_->stop = reason;
    owner_.on_stop(*header_);
}

void JournalWriter::record_exit(int status) noexcept {
    stopped_ = true;
    header_->exit = read_clock();
    header_->exit_status = status;
    std::atomic_ref(header_->exited).store(1, std::memory_order_release);
}

void JournalWriter::abandon() noexcept {
    stopped_ = true;
    make_private(header_, sizeof(ProcessHeader));
    live_ = File();
    blocks_ = File();
}

void make_private(void* mapping, size_t size) noexcept {
    [[maybe_unused]] void* same =
        mmap(mapping, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

}  // namespace rankscope::journal
