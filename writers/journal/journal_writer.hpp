#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "writers/journal/definitions.hpp"
#include "writers/journal/definitions_mpi.hpp"
#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"

namespace rankscope::journal {

struct BlockPlace {
    uint64_t offset;
    size_t size;  // of the contents
};

// Turns one location's blocks of records into totals.
struct BlockSummer {
    std::function<void(std::string_view records)> add;
    std::function<std::string()> encoded_totals;
};

// A process's two journal files, shared by all its threads. A failure to write is not thrown:
// it stops the journal, which keeps what it has and drops the rest.
class JournalWriter {
public:
    struct Owner {
        std::function<ClockReading()> read_clock;
        std::function<void(const ProcessHeader&)> on_stop;
        BlockSummer (*make_block_summer)(JournalWriter&) = nullptr;
    };

    JournalWriter(const std::filesystem::path& stem, ProcessDefinition process, Owner owner);
    JournalWriter(const JournalWriter&) = delete;
    JournalWriter& operator=(const JournalWriter&) = delete;
    ~JournalWriter();

    template <typename Definition>
    void define(Definition definition) {
        if constexpr (std::is_same_v<Definition, CommunicatorDefinition>) remember(definition);
        append(BlockHeader::definitions, 0, encode(Definition::kind, std::move(definition)));
    }
    // For totals: the group that a communicator's peers are ranks of, or 0.
    uint32_t peer_group(uint32_t communicator);

    // These give false, or null, if the journal has failed.
    bool append(uint32_t location, uint32_t sequence, std::string_view contents) noexcept {
        return write(reserve(contents.size()), location, sequence, contents);
    }
    BlockPlace reserve(size_t size) { return {blocks_size_.fetch_add(sizeof(BlockHeader) + size), size}; }
    bool write(BlockPlace place, uint32_t location, uint32_t sequence, std::string_view contents) noexcept;
    char* map_buffer(uint32_t location) noexcept;

    // Throws if it cannot.
    std::string read_back(BlockPlace place) const;

    void stop(Stop reason, int error) noexcept;
    // The first reason.
    Stop stopped() const { return stop_.load(std::memory_order_relaxed); }
    void record_peak_memory(uint64_t bytes) { header_->peak_memory = bytes; }
    void record_exit(int status) noexcept;
    // For a forked child, which must not touch its parent's files.
    void abandon() noexcept;

    BlockSummer make_block_summer() { return owner_.make_block_summer(*this); }
    ClockReading read_clock() const { return owner_.read_clock(); }

private:
    char* map(size_t offset, size_t size);
    void remember(const CommunicatorDefinition& communicator);

    Owner owner_;
    File live_;
    File blocks_;
    ProcessHeader* header_;
    std::atomic<uint64_t> blocks_size_ = 0;
    std::atomic<Stop> stop_ = Stop::none;
    std::atomic<bool> closed_ = false;
    std::mutex peer_groups_mutex_;
    std::vector<uint32_t> peer_groups_;
};

// Replaces a shared mapping by private memory at the same address, so that its users need not know.
void make_private(void* mapping, size_t size) noexcept;

}  // namespace rankscope::journal
