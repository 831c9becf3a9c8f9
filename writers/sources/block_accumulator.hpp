#pragma once

#include "writers/journal/journal_writer.hpp"
#include "writers/totals/accumulator.hpp"

namespace rankscope::totals {

// In the traced process: takes the place of spilling, for a location whose records are no longer kept.
// After each block it stores its state in the journal, in turn over the last but one, so a kill loses
// nothing.
class BlockAccumulator {
public:
    BlockAccumulator(journal::JournalWriter& journal, uint32_t location);

    void add(std::string_view records);
    // False if the journal could not be written.
    bool store(uint32_t blocks_folded);

private:
    journal::JournalWriter& journal_;
    uint32_t location_;
    Accumulator sums_;
    journal::BlockPlace places_[2] = {};
};

}  // namespace rankscope::totals
