#pragma once

#include <atomic>
#include <functional>
#include <mutex>

#include "writers/journal/definitions.hpp"
#include "writers/journal/definitions_mpi.hpp"
#include "writers/journal/local_journal.hpp"

namespace rankscope::journal {

// Writes a process's local journal, for all its threads. A failure to write is not thrown: it stops the
// journal, which keeps what it has and drops the rest.
class JournalWriter {
public:
    struct Callbacks {
        std::function<ClockReading()> read_clock;
        std::function<void(Stop reason, int error)> on_stop;
        std::function<void()> wake_companion;
    };

    JournalWriter(LocalJournal& local, ProcessDefinition process, Callbacks callbacks);

    template <typename Definition>
    void define(Definition definition) {
        // A program may make millions of these, and reading the clocks would be a fifth of their cost.
        const bool is_dated = !std::is_same_v<Definition, CommunicatorDefinition>;
        append(BlockHeader::definitions, 0, encode(Definition::kind, std::move(definition)), is_dated);
    }

    // These give false, or null, if the journal has failed.
    bool append(uint32_t location, uint32_t sequence, std::string_view contents,
                bool is_dated = true) noexcept;
    char* map_buffer(uint32_t location) noexcept;

    void stop(Stop reason, int error) noexcept;
    // The first reason.
    Stop stopped() const { return stop_.load(std::memory_order_relaxed); }
    void record_peak_memory(uint64_t bytes) { header_.peak_memory = bytes; }
    void record_exit(int status) noexcept;
    // For a forked child.
    void abandon() noexcept;

    ClockReading read_clock() const { return callbacks_.read_clock(); }
    uint64_t companion_cpu_ns() const { return control_.companion_cpu_ns; }

private:
    bool try_to_queue(const BlockHeader& header, std::string_view contents);
    bool try_to_write(uint64_t offset, const BlockHeader& header, std::string_view contents) const;
    void queue_when_there_is_room(const BlockHeader& header, std::string_view contents);

    Callbacks callbacks_;
    LocalJournal& local_;
    Control& control_;
    ProcessHeader& header_;
    std::atomic<Stop> stop_ = Stop::none;
    std::atomic<bool> closed_ = false;
    std::mutex queue_mutex_;
};

}  // namespace rankscope::journal
