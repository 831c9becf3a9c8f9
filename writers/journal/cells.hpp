#pragma once

#include "writers/journal/stream_writer.hpp"

namespace rankscope::journal {

// The Fixed fields at the end of a record that is still in its buffer.
struct Cells {
    char* end;

    void set(size_t from_end, uint64_t value) const { std::memcpy(cell(from_end), &value, sizeof value); }
    void add(size_t from_end, uint64_t amount) const {
        uint64_t value = 0;
        std::memcpy(&value, cell(from_end), sizeof value);
        set(from_end, value + amount);
    }
    char* cell(size_t from_end) const { return end - (from_end + 1) * sizeof(Fixed); }
};

// Where a stream stood after the last record of a run of folded calls.
class StreamMark {
public:
    // Whether nothing has been written since.
    bool is_end_of(StreamWriter& stream) const {
        return buffer_ == &stream.header() && progress_ == stream.header().progress;
    }

    // False if the buffer has been spilled since the last move. No record in it can be changed then.
    bool move_to_end_of(StreamWriter& stream) {
        buffer_ = &stream.header();
        const uint64_t block = progress_ >> 32;
        progress_ = buffer_->progress;
        return progress_ >> 32 == block;
    }

private:
    const BufferHeader* buffer_ = nullptr;
    uint64_t progress_ = 0;
};

}  // namespace rankscope::journal
