#include "writers/journal/journal_writer.hpp"

#include <fcntl.h>
#include <sys/mman.h>

namespace rankscope::journal {
namespace {

File create(const std::filesystem::path& path) {
    return File::open(path, O_RDWR | O_CREAT | O_EXCL);
}

}  // namespace

JournalWriter::JournalWriter(const std::filesystem::path& stem, ProcessDefinition process, Owner owner)
    : owner_(std::move(owner)), live_(create(live_file(stem))), blocks_(create(blocks_file(stem))) {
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

char* JournalWriter::map_buffer(uint32_t location) noexcept try {
    return closed_ ? nullptr : map(buffer_offset(location), buffer_size);
} catch (const std::exception&) {
    stop(Stop::write_failed, errno);
    return nullptr;
}

void JournalWriter::remember(const CommunicatorDefinition& communicator) {
    const std::lock_guard lock(peer_groups_mutex_);
    peer_groups_.resize(std::max<size_t>(peer_groups_.size(), communicator.id + 1));
    peer_groups_[communicator.id] = communicator.peer_group();
}

uint32_t JournalWriter::peer_group(uint32_t communicator) {
    const std::lock_guard lock(peer_groups_mutex_);
    return communicator < peer_groups_.size() ? peer_groups_[communicator] : 0;
}

std::string JournalWriter::read_back(BlockPlace place) const {
    std::string contents(place.size, '\0');
    contents.resize(blocks_.read_at(place.offset + sizeof(BlockHeader), contents.data(), contents.size()));
    return contents;
}

bool JournalWriter::write(BlockPlace place, uint32_t location, uint32_t sequence,
                          std::string_view contents) noexcept try {
    if (closed_) return false;
    BlockHeader header{BlockHeader::expected_magic,
                       location,
                       sequence,
                       static_cast<uint32_t>(contents.size()),
                       read_clock(),
                       checksum(contents.data(), contents.size()),
                       0};
    header.header_checksum = checksum(header);
    // A block must be found only once it is whole, and a kill can cut a write short between two pages.
    if (place.offset % page_size + sizeof header + contents.size() <= page_size) {
        blocks_.write_at(place.offset, std::string(bytes_of(header)).append(contents));
    } else {
        blocks_.write_at(place.offset + sizeof header, contents);
        blocks_.write_at(place.offset, bytes_of(header));
    }
    return true;
} catch (const std::exception&) {
    stop(Stop::write_failed, errno);
    return false;
}

void JournalWriter::stop(Stop reason, int error) noexcept {
    if (keeps_totals(reason) ? closed_.load() : closed_.exchange(true)) return;
    if (!keeps_totals(reason)) header_->failure_ticks = read_clock().ticks;
    if (Stop none = Stop::none; !stop_.compare_exchange_strong(none, reason)) return;
    header_->stop_ticks = read_clock().ticks;
    header_->stop_errno = error;
    header_->stop = reason;
    owner_.on_stop(*header_);
}

void JournalWriter::record_exit(int status) noexcept {
    closed_ = true;
    header_->exit = read_clock();
    header_->exit_status = status;
    std::atomic_ref(header_->exited).store(1, std::memory_order_release);
}

void JournalWriter::abandon() noexcept {
    closed_ = true;
    stop_ = Stop::write_failed;
    make_private(header_, sizeof(ProcessHeader));
    live_ = File();
    blocks_ = File();
}

void make_private(void* mapping, size_t size) noexcept {
    [[maybe_unused]] void* same =
        mmap(mapping, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}

}  // namespace rankscope::journal
