#pragma once

#include <atomic>
#include <functional>

#include "writers/journal/definitions.hpp"
#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"

namespace rankscope::journal {

// A process's two journal files, shared by all its threads. After the constructor nothing here throws:
// a failure stops the journal, which keeps what it has and drops the rest.
class JournalWriter {
public:
    struct Owner {
        std::function<ClockReading()> read_clock;
        std::function<void(const ProcessHeader&)> on_stop;
    };

    JournalWriter(const std::filesystem::path& stem, ProcessDefinition process, Owner owner);
    JournalWriter(const JournalWriter&) = delete;
    JournalWriter& operator=(const JournalWriter&) = delete;
    ~JournalWriter();

    template <typename Definition>
    void define(Definition definition) {
        append(BlockHeader::definitions, 0, encode(Definition::kind, std::move(definition)));
    }

    // False if the journal has stopped.
    bool append(uint32_t location, uint32_t sequence, std::string_view contents) noexcept;
    // The location's window in the file, or null if the journal has stopped.
    char* map_window(uint32_t location) noexcept;

    void stop(Stop reason, int error) noexcept;
    bool stopped() const { return stopped_.load(std::memory_order_relaxed); }
    void record_exit(int status) noexcept;
    // For a forked child, which must not touch its parent's files.
    void abandon() noexcept;

    ClockReading read_clock() const { return owner_.read_clock(); }

private:
    char* map(size_t offset, size_t size);

    Owner owner_;
    File live_;
    File blocks_;
    ProcessHeader* header_;
    std::atomic<uint64_t> blocks_size_ = 0;
    std::atomic<bool> stopped_ = false;
};

// Replaces a shared mapping by private memory at the same address, so that its users need not know.
void make_private(void* mapping, size_t size) noexcept;

}  // namespace rankscope::journal
