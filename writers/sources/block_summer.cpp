#include "writers/sources/block_summer.hpp"

#include "writers/sources/location_totals.hpp"

namespace rankscope::totals {

journal::BlockSummer make_block_summer(journal::JournalWriter& journal) {
    const auto sums = std::make_shared<LocationTotals>(
        Accumulator::everything,
        [&journal](uint32_t communicator) { return journal.peer_group(communicator); });
    return {[sums](std::string_view records) __attribute__((flatten)){
        for (journal::Decoder decoder(records); !decoder.at_end();) journal::Records::read(decoder, *sums);
}
, [sums] { return journal::encode(sums->state()); }
};  // namespace rankscope::totals
}

}  // namespace rankscope::totals
