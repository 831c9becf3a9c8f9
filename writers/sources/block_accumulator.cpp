#include "writers/sources/block_accumulator.hpp"

namespace rankscope::totals {

BlockAccumulator::BlockAccumulator(journal::JournalWriter& journal, uint32_t location)
    : journal_(journal),
      location_(location),
      sums_(Accumulator::everything,
            [&journal](uint32_t communicator) { return journal.peer_group(communicator); }) {}

[[gnu::flatten]] void BlockAccumulator::add(std::string_view records) {
    for (journal::Decoder decoder(records); !decoder.at_end();) journal::Records::read(decoder, sums_);
}

bool BlockAccumulator::store(uint32_t blocks_folded) {
    std::string bytes = journal::encode(sums_.state());
    journal::BlockPlace& place = places_[blocks_folded % 2];
    if (bytes.size() > place.size) place = journal_.reserve(bytes.size() * 3 / 2);
    bytes.resize(place.size);
    return journal_.write(place, location_ | journal::BlockHeader::totals_flag, blocks_folded, bytes);
}

}  // namespace rankscope::totals
