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
    uint64_t address;  // in memory, or in the scratch file of `owner`
    uint32_t origin;   // the location that it tells of
    uint32_t records;
    uint32_t bytes;
    uint32_t owner;
};

// Keeps what one stage of the analysis hands to the next: in memory up to a budget, and then in a scratch
// file. Under mpirun all of it goes to files, where the other processes read it.
class Store {
public:
    Store(std::string directory, size_t memory_budget, ProcessGroup* group);

    void keep(Chunk& chunk, const std::byte* bytes);
    // Valid until this thread's next call.
    const std::byte* fetch(const Chunk& chunk) const;
    void release(const Chunk& chunk);
    // Adds the other processes' chunks to this one's. Every process must call it.
    void gather(std::vector<Chunk>& chunks);

private:
    const journal::File& scratch_file();

    std::string directory_;
    ProcessGroup* group_;
    std::atomic<int64_t> memory_left_;
    std::atomic<uint64_t> file_size_ = 0;
    std::mutex opening_;
    journal::File file_;
};

}  // namespace rankscope::report
