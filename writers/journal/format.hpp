#pragma once

// The two files of a process's journal. Its companion writes them, from the process's LocalJournal.
//
// NAME.live has a ProcessHeader, a CopyState, and one buffer for each location, with its newest records.
// NAME.blocks holds the buffers that were spilled when they were full, the definitions and the samples.

#include <array>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <tuple>

#include "writers/journal/clock_reading.hpp"

namespace rankscope::journal {

// A journal's path without its suffix is its stem.
inline constexpr const char* blocks_suffix = ".blocks";
inline std::filesystem::path live_file(std::filesystem::path stem) {
    return stem += ".live";
}
inline std::filesystem::path blocks_file(std::filesystem::path stem) {
    return stem += blocks_suffix;
}
// In the order in which they are made. A journal counts as there while its blocks file is.
inline constexpr std::array journal_files = {live_file, blocks_file};

// Throws if a file is in a format that this rankscope does not know.
void require_version(uint32_t version, const std::filesystem::path& file);

double ticks_per_ns(const ClockReading& first, const ClockReading& last);

// Why the trace ends before the process does. After `write_failed`, `out_of_memory` and `interrupted`,
// nothing more is recorded. After the others, records are still summed into totals.
enum class Stop : uint32_t {
    none,
    write_failed,
    out_of_memory,
    size_limit,
    file_size_limit,
    disk_nearly_full,
    profile_mode,
    interrupted
};

constexpr bool keeps_totals(Stop stop) {
    return stop >= Stop::size_limit && stop <= Stop::profile_mode;
}

struct ProcessHeader {
    static constexpr uint32_t expected_magic = 0x504b5352;
    uint32_t magic;
    uint32_t version;
    // These three are also among the definitions, in case one of the two files is damaged.
    uint32_t rank;
    uint32_t ranks;
    uint64_t start_ticks;
    Stop stop;
    int32_t stop_errno;
    uint64_t stop_ticks;
    uint64_t failure_ticks;  // when all recording ended, or 0
    uint64_t peak_memory;
    ClockReading exit;
    int32_t exit_status;
    uint32_t exited;  // stored last
};
static_assert(sizeof(ProcessHeader) == 88);

// How far the two files have followed the process. It stands after the ProcessHeader, unless an earlier
// release wrote the journal.
struct CopyState {
    uint64_t
        monotonic_ns;     // the last moment at which the process was running; no record until then is missing
    uint64_t complement;  // tells the above from zeros and from damage
    uint32_t is_final;    // the process has ended, and all is copied
    int32_t error;        // why the latest copy failed, or 0

    bool is_valid() const { return complement == ~monotonic_ns; }
};

struct LiveFileStart {
    ProcessHeader process;
    CopyState copy;
};

// Completes the sentence "Recording stopped, because ...".
std::string stop_cause(Stop reason, int error);

// Whom the call that began at `since` is waiting for. Each blocking call overwrites it.
struct Awaited {
    static constexpr int32_t anyone = -1;
    static constexpr int32_t everyone = -2;
    uint64_t since;
    uint32_t communicator;
    int32_t peer;
    auto fields() { return std::tie(since, communicator, peer); }
};

// Summed over the system threads that a location has stood for.
struct Usage {
    uint64_t observed_ns;
    uint64_t on_cpu_ns;
    uint64_t waiting_for_cpu_ns;
    uint64_t numa_nodes;  // a bit for each that it was seen on
    auto fields() { return std::tie(observed_ns, on_cpu_ns, waiting_for_cpu_ns, numa_nodes); }
};

inline constexpr size_t page_size = 4096;  // no system has smaller ones
inline constexpr size_t buffer_size = 256 * 1024;

struct BufferHeader {
    static constexpr uint32_t expected_magic = 0x574b5352;
    uint32_t magic;
    uint32_t uses_requests;
    // The number of blocks spilled << 32 | the bytes of whole records in the buffer. It is one word,
    // so that it is right at whatever instruction the process dies.
    uint64_t progress;
    Awaited awaited;
    Usage usage;
};
static_assert(sizeof(BufferHeader) == 64);

constexpr uint32_t spilled_blocks(uint64_t progress) {
    return static_cast<uint32_t>(progress >> 32);
}

constexpr uint32_t buffered_bytes(uint64_t progress) {
    return static_cast<uint32_t>(progress);
}

inline constexpr size_t buffer_capacity = buffer_size - sizeof(BufferHeader);

// Records of polls are changed where they stand, but never further back than this.
inline constexpr size_t changeable_bytes = 16 * 1024;

constexpr size_t buffer_offset(uint32_t location) {
    return (size_t{location} + 1) * buffer_size;
}

// Each block decodes on its own, so damage to one leaves the others readable.
struct BlockHeader {
    static constexpr uint32_t expected_magic = 0x424b5352;
    static constexpr uint32_t definitions = UINT32_MAX;
    static constexpr uint32_t samples = UINT32_MAX - 1;
    // With the location, for a block that holds a totals::State of the first `sequence` blocks. In the local
    // journal it marks records that are only to be added to that state.
    static constexpr uint32_t totals_flag = 1U << 31;
    uint32_t magic;
    uint32_t location;  // or `definitions`, or `samples`
    uint32_t sequence;
    uint32_t size;
    ClockReading written;
    uint32_t contents_checksum;
    uint32_t header_checksum;  // of all that stands above
};
static_assert(sizeof(BlockHeader) == 48);

uint32_t checksum(const void* bytes, size_t size);

inline uint32_t checksum(const BlockHeader& header) {
    return checksum(&header, offsetof(BlockHeader, header_checksum));
}

BlockHeader describe_block(uint32_t location, uint32_t sequence, std::string_view contents,
                           ClockReading written);

}  // namespace rankscope::journal
