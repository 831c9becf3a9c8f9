#include "writers/copy/running_totals.hpp"

#include "writers/sources/totals_sink.hpp"

namespace rankscope::journal {

struct RunningTotals::Totals {
    struct Place {
        uint64_t offset = 0;
        size_t size = 0;
        uint32_t blocks = 0;
    };

    totals::TotalsWalker walker;
    uint32_t blocks = 0;
    bool has_changed = false;  // by a block that is not stored itself
    ClockReading written{};
    uint32_t stored_blocks = 0;
    std::array<uint32_t, 2> kept_blocks{};
    // A kill leaves the newest whole, since it is never the one that is overwritten.
    std::array<Place, 4> places{};

    Place& unneeded_place() {
        return *std::ranges::find_if(places, [&](const Place& place) {
            return place.blocks == 0 ||
                   (place.blocks != stored_blocks && std::ranges::count(kept_blocks, place.blocks) == 0);
        });
    }
};

RunningTotals::RunningTotals(Control& control, const JournalFiles& files)
    : control_(control), files_(files), replaces_another_(control.taken != 0) {}

RunningTotals::~RunningTotals() = default;

void RunningTotals::note_definition(std::string_view bytes) try {
    Decoder decoder(bytes);
    if (decoder.number() != CommunicatorDefinition::kind) return;
    const auto communicator = decoder.read<CommunicatorDefinition>();
    store_by_id(peer_groups_, {communicator.id, communicator.peer_group()});
} catch (const Damaged&) {
    // The journal's reader will say so.
}

RunningTotals::Totals& RunningTotals::totals_of(uint32_t location) {
    if (const auto found = totals_.find(location); found != totals_.end()) return *found->second;
    JournalReader::Summed summed;
    if (replaces_another_) {
        const JournalReader stored = files_.reader();
        summed = stored.newest_summed(location);
        if (!std::exchange(knows_earlier_communicators_, true)) {
            peer_groups_.clear();
            for (const CommunicatorDefinition& communicator : stored.contents().mpi.communicators)
                peer_groups_.push_back({communicator.id, communicator.peer_group()});
        }
    }
    std::unique_ptr<Totals> totals(
        new Totals{totals::TotalsWalker(
                       totals::Accumulator::everything,
                       [this](uint32_t id) { return id < peer_groups_.size() ? peer_groups_[id].group : 0; },
                       summed.blocks > 0 ? Decoder(summed.state).read<totals::State>() : totals::State()),
                   summed.blocks});
    totals->walker.placer() = std::exchange(placers_[location], {});
    return *totals_.emplace(location, std::move(totals)).first->second;
}

[[gnu::flatten]] void RunningTotals::sum(Totals& totals, uint32_t sequence, std::string_view records) {
    if (sequence < totals.blocks) return;  // a copy that was killed and taken up again may repeat itself
    if (sequence > totals.blocks) totals.walker(Gap{});
    totals.blocks = sequence + 1;
    ++control_.blocks_summed;
    for (Decoder decoder(records); !decoder.at_end();) Records::read(decoder, totals.walker);
}

void RunningTotals::sum_stored(uint64_t bytes) {
    may_sum_until_ = std::min<uint64_t>(may_sum_until_ + bytes, control_.stored);
    for (std::string records; summed_until_ < may_sum_until_;) {
        BlockHeader header{};
        files_.blocks.read_at(summed_until_, &header, sizeof header);
        const uint64_t offset = summed_until_ + sizeof header;
        if (header.header_checksum != checksum(header) || offset + header.size > may_sum_until_) return;
        if (header.location < control_.locations) {
            records.resize(header.size);
            files_.blocks.read_at(offset, records.data(), records.size());
            if (header.contents_checksum == checksum(records.data(), records.size()))
                sum(totals_of(header.location), header.sequence, records);
        }
        summed_until_ = offset + header.size;
    }
}

void RunningTotals::add(const BlockHeader& header, std::string_view records) {
    Totals& totals = totals_of(header.location & ~BlockHeader::totals_flag);
    if (header.sequence < totals.blocks) return;
    if (header.sequence > totals.blocks) sum_stored(control_.stored);
    totals.written = header.written;
    totals.has_changed = true;
    sum(totals, header.sequence, records);
}

void RunningTotals::store_changed() {
    for (auto& [location, totals] : totals_) {
        if (totals->has_changed) store(location, *totals);
    }
}

void RunningTotals::store(uint32_t location, Totals& totals) {
    std::string state = encode(totals.walker.state());
    Totals::Place& unneeded = totals.unneeded_place();
    Totals::Place place = unneeded;
    if (state.size() > place.size) place = {control_.stored, state.size() * 3 / 2};
    state.resize(place.size);
    const BlockHeader header =
        describe_block(location | BlockHeader::totals_flag, totals.blocks, state, totals.written);
    files_.blocks.write_at(place.offset, state.insert(0, bytes_of(header)));
    control_.stored = std::max<uint64_t>(control_.stored, place.offset + state.size());
    place.blocks = totals.stored_blocks = totals.blocks;
    totals.has_changed = false;
    unneeded = place;
}

void RunningTotals::keep() {
    for (auto& [location, totals] : totals_)
        totals->kept_blocks = {totals->kept_blocks[1], totals->stored_blocks};
}

void RunningTotals::await(const totals::TakenSample& sample) {
    const auto summing = totals_.find(sample.location);
    (summing != totals_.end() ? summing->second->walker.placer() : placers_[sample.location])
        .await(sample.time.ticks);
}

void RunningTotals::move_places_to(std::vector<totals::SamplePlace>& places) {
    for (auto& [location, totals] : totals_)
        std::ranges::copy(totals->walker.placer().take_places(location), std::back_inserter(places));
}

}  // namespace rankscope::journal
