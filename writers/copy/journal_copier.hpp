#pragma once

#include "writers/copy/block_store.hpp"

namespace rankscope::journal {

// Keeps a journal's files in step with the local journal. Wherever it is killed, they are a valid journal.
class JournalCopier {
public:
    JournalCopier(const LocalJournal& local, JournalFiles files);
    JournalCopier(const JournalCopier&) = delete;

    const JournalFiles& files() const { return files_; }

    // These two throw std::system_error, and can then be tried again.
    void store_blocks();
    // The buffers too. With `is_final`, the process has ended.
    void copy_all(bool is_final);
    // A network file system may tell of a failure only now.
    void close();

private:
    struct CopiedBuffer {
        uint64_t progress = 0;
        uint32_t checksum = 0;  // of the header, and of the bytes that may change
    };

    void store_queued();
    void copy_buffer(uint32_t location, bool is_final);
    void noting_failure(auto work);

    const LocalJournal& local_;
    Control& control_;
    JournalFiles files_;
    BlockStore blocks_{local_, files_};
    std::vector<CopiedBuffer> buffers_;
    std::string bytes_;
    LiveFileStart start_{};
};

}  // namespace rankscope::journal
