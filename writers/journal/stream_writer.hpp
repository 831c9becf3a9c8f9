#pragma once

#include <memory>

#include "writers/journal/journal_writer.hpp"
#include "writers/journal/records/all.hpp"

namespace rankscope::journal {

// Writes one location's records into its buffer. One thread uses it at a time.
class StreamWriter {
public:
    // The most that may be written at once.
    static constexpr size_t slack = 512;

    StreamWriter(JournalWriter& journal, uint32_t location);
    StreamWriter(const StreamWriter&) = delete;
    StreamWriter& operator=(const StreamWriter&) = delete;
    ~StreamWriter();

    // A reader sees all of the records, or none. False if `make_room` must be called before the next write.
    template <typename... Records>
    [[gnu::always_inline]] bool write(Records... records) {
        static_assert(((1 + 2 * sizeof(Records)) + ...) <= slack && (std::is_trivial_v<Records> && ...));
        static_assert((journal::Records::has<Records> && ...));
        Previous previous = previous_;
        Encoder<char*> encoder{next_, previous};
        ((*encoder.output++ = Records::kind, encoder(records)), ...);
        previous_ = previous;
        commit(encoder.output);
        return encoder.output <= limit_;
    }

    // Where the next record will stand.
    char* end() const { return next_; }

    bool is_full() const { return next_ + slack >= buffer_ + buffer_size; }
    // Spills the buffer if it is full. It is asked for once in each page, so that the caller can keep count.
    void make_room() noexcept;

    // Of the latest record in this block that has one, or 0.
    uint64_t latest_time() const { return previous_.time; }

    BufferHeader& header() { return *reinterpret_cast<BufferHeader*>(buffer_); }

    // From now on, records go nowhere.
    void discard() noexcept;

private:
    [[gnu::always_inline]] void commit(char* end) {
        next_ = end;
        std::atomic_ref(header().progress)
            .store(progress_base_ + reinterpret_cast<uintptr_t>(end), std::memory_order_release);
    }

    void begin_block();
    void allow_next_page();

    char* next_ = nullptr;
    char* limit_ = nullptr;
    char* buffer_;
    uint64_t progress_base_ = 0;  // the progress, less the address that it has reached
    Previous previous_;
    uint32_t blocks_spilled_ = 0;
    uint32_t location_;
    JournalWriter& journal_;
    bool is_only_summed_ = false;  // the block began after the trace had ended
};

}  // namespace rankscope::journal
