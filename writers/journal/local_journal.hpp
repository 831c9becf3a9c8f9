#pragma once

// The newest of a process's journal, in two files in its host's memory. The process writes nowhere else, so
// no file system can stall it or raise SIGBUS in it, and what it has written outlasts any kill.
//
// The live file is laid out as NAME.live is, and is mapped. The queue has the blocks that the companion has
// yet to store. It starts over whenever it is empty, so only its front is mapped and reserved.

#include <atomic>
#include <climits>
#include <optional>
#include <vector>

#include "writers/journal/file.hpp"
#include "writers/journal/format.hpp"

namespace rankscope::journal {

// From then on, the location stands for that system thread.
struct ThreadBinding {
    uint64_t monotonic_ns;
    pid_t thread;
    uint32_t location;
};

// What a process and its companion tell each other, in the first pages of the live file.
struct Control {
    static constexpr uint64_t expected_magic = 0x354c'434b'5352;  // another layout needs another one

    ProcessHeader process;

    // Written by the process.
    std::atomic<uint64_t> magic;
    std::atomic<uint64_t> queued;       // all bytes that were ever put in the queue
    std::atomic<uint64_t> queue_start;  // which of them is the file's first; it moves only while none waits
    std::atomic<uint32_t> locations;
    std::atomic<uint32_t> ranks;
    std::atomic<uint64_t> spent;    // an upper estimate of its share of the archive, in bytes
    std::atomic<bool> nears_limit;  // that is about half of what it may have, or more
    std::atomic<bool> wants_to_end_in_order;
    std::atomic<bool> has_woken_companion;
    std::atomic<uint32_t> master;             // its location
    std::atomic<uint64_t> bound;              // all bindings that were ever made
    std::array<ThreadBinding, 512> bindings;  // the latest of them, as a ring

    // Written by the companion.
    alignas(64) std::atomic<uint64_t> taken;  // of the queued bytes
    std::atomic<uint64_t> stored;             // the size of NAME.blocks
    std::atomic<uint64_t> affordable;         // how far `spent` may go before the disk is nearly full
    std::atomic<uint64_t> blocks_summed;
    std::atomic<int32_t> error;              // why the latest copy failed, or 0
    std::atomic<uint64_t> running_until_ns;  // the last moment at which it saw the process running
    std::atomic<uint64_t> companion_cpu_ns;
    std::atomic<pid_t> companion;
    std::atomic<uint32_t> stack_frames;  // the ids that samples have used up
    std::atomic<uint32_t> sampled_modules;
    std::array<std::atomic<uint64_t>, 64> sampled_in_mpi;  // the latest such time, for the first locations
    enum class Ending : uint32_t { not_yet, done, stalled };
    std::atomic<Ending> ending;
    char stem[PATH_MAX];        // of the journal in the run's directory, or empty while there is none
    char stem_aside[PATH_MAX];  // the same once a later run has moved that directory aside

    // Whichever of the two is there, or an empty path.
    std::filesystem::path find_stem() const;
};

class LocalJournal {
public:
    // For the process itself. Without a roomy /dev/shm the files have no names, and go when they are closed.
    static LocalJournal create(const std::string& name);
    // For its companion, which has inherited the descriptors.
    static LocalJournal adopt(const std::string& name, const File& live, File queue);
    // Nothing unless it is on this host, is this account's, and both its process and companion are gone.
    static std::optional<LocalJournal> abandoned(const std::string& name);
    static bool exists(const std::string& name);
    // Of all this account's on this host.
    static std::vector<std::string> names();

    LocalJournal(LocalJournal&& other) noexcept;
    ~LocalJournal();

    const std::string& name() const { return name_; }
    Control& control() const { return *control_; }
    const File& live() const { return live_.get(); }
    const File& queue() const { return queue_.get(); }

    static constexpr size_t queue_front_size = 2 * buffer_size;
    char* queue_front() const { return queue_front_; }

    // Reserves the location's buffer, so that using it cannot fail.
    char* map_new_buffer(uint32_t location) const;
    // For the companion.
    bool has_process() const;
    void remove() const;
    // For a forked child, which must not touch its parent's files.
    void abandon() noexcept;

private:
    LocalJournal(std::string name, File live, File queue);

    std::string name_;
    GuardedFile live_;
    GuardedFile queue_;
    Control* control_;
    char* queue_front_;
};

// Replaces a shared mapping by private memory at the same address, so that its users need not know.
void make_private(void* mapping, size_t size) noexcept;

}  // namespace rankscope::journal
