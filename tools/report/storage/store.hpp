#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "tools/report/parallel/process_group.hpp"
#include "writers/journal/file.hpp"

namespace rankscope::report {

// A run of packed records, and where it is kept.
struct Chunk {
    uint64_t key;
    uint64_t address;  // in memory, or in the scratch file
    uint32_t origin;   // the location that it tells of
    uint32_t records;
    uint32_t bytes;
    uint32_t is_in_memory;
};

// Under mpirun, the process that gets a table's chunks. Job n of an Executor runs on the process that gets n.
enum class ReadBy : uint8_t {
    leader,
    all,
    key,
    high_key,  // the upper half of the key
    any,       // the same one for all chunks of a key
};

// Keeps what one stage of the analysis hands to the next: in memory up to a budget, and then in a scratch
// file.
class Store {
public:
    Store(std::string directory, size_t memory_budget, ProcessGroup* group);

    void keep(Chunk& chunk, const std::byte* bytes);
    // Valid until this thread's next call.
    const std::byte* fetch(const Chunk& chunk) const;
    void release(const Chunk& chunk);
    // Sends this process's chunks to those that read them, and leaves it with those that it reads. Every
    // process must call it.
    void distribute(std::vector<Chunk>& chunks, ReadBy readers);

private:
    const journal::File& scratch_file();
    void unpack_parcel(std::string_view parcel, std::vector<Chunk>& chunks);

    std::string directory_;
    ProcessGroup* group_;
    std::atomic<int64_t> memory_left_;
    std::atomic<uint64_t> file_size_ = 0;
    std::mutex opening_;
    journal::File file_;
};

}  // namespace rankscope::report
