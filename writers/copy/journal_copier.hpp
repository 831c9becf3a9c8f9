#pragma once

#include <functional>

#include "writers/copy/block_store.hpp"

namespace rankscope::journal {

// Keeps a journal's files in step with the local journal. Wherever it is killed, they are a valid journal.
class JournalCopier {
public:
    JournalCopier(const LocalJournal& local, JournalFiles files);
    JournalCopier(const JournalCopier&) = delete;

    const JournalFiles& files() const { return files_; }

    void take_samples_from(CollectSamples source) { blocks_.take_samples_from(std::move(source)); }

    // These two throw std::system_error, and can then be tried again.
    void store_blocks();
    // The buffers too. With `is_final`, the process has ended. `note_time` updates `running_until_ns`.
    void copy_all(
        bool is_final, const std::function<void()>& note_time = [] {});
    // A network file system may tell of a failure only now.
    void close();

private:
    struct CopiedBuffer {
        uint64_t progress = 0;
        uint32_t checksum = 0;  // of the header, and of the bytes that may change
    };

    // What is new in a buffer.
    struct Snapshot {
        uint32_t location;
        BufferHeader header;
        size_t offset;  // of the bytes among the buffer's
        std::string bytes;
        CopiedBuffer copied;
    };

    // Returns how many of the queued bytes are stored.
    uint64_t store_queued();
    std::optional<Snapshot> take_snapshot(uint32_t location, bool is_final) const;
    void write(const Snapshot& snapshot);
    void noting_failure(auto work);

    const LocalJournal& local_;
    Control& control_;
    JournalFiles files_;
    BlockStore blocks_{local_, files_};
    std::vector<CopiedBuffer> buffers_;
    LiveFileStart start_{};
};

}  // namespace rankscope::journal
