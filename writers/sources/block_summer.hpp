#pragma once

#include "writers/journal/journal_writer.hpp"

namespace rankscope::totals {

// For the traced process: sums up a location's full buffers, once its records are no longer kept.
journal::BlockSummer make_block_summer(journal::JournalWriter& journal);

}  // namespace rankscope::totals
