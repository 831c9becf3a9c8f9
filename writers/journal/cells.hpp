#pragma once

#include "writers/journal/codec/codec.hpp"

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

}  // namespace rankscope::journal
