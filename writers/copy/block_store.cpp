#include "writers/copy/block_store.hpp"

#include <fcntl.h>

#include <span>

#include "writers/sources/totals_sink.hpp"

namespace rankscope::journal {
namespace {

constexpr size_t bytes_at_once = 4 * buffer_size;

BlockHeader header_at(std::string_view blocks) {
    BlockHeader header{};
    blocks.copy(reinterpret_cast<char*>(&header), sizeof header);
    return header;
}

File duplicate(const File& file) {
    return File(fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0));
}

[[gnu::flatten]] void add_records(totals::TotalsWalker& walker, std::string_view records) {
    for (Decoder decoder(records); !decoder.at_end();) Records::read(decoder, walker);
}

}  // namespace

JournalFiles JournalFiles::open(const std::filesystem::path& stem, int flags) {
    return {stem, File::open(live_file(stem), O_RDWR | flags), File::open(blocks_file(stem), O_RDWR | flags)};
}

JournalReader JournalFiles::reader() const {
    return {stem, duplicate(live), duplicate(blocks)};
}

struct BlockStore::Totals {
    struct Place {
        uint64_t offset = 0;
        size_t size = 0;
        uint32_t blocks = 0;
    };

    totals::TotalsWalker walker;
    uint32_t blocks = 0;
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

BlockStore::BlockStore(const LocalJournal& local, const JournalFiles& files)
    : local_(local),
      control_(local.control()),
      files_(files),
      knows_earlier_communicators_(control_.taken == 0) {}

BlockStore::~BlockStore() = default;

void BlockStore::store_until(uint64_t queued) {
    for (uint64_t taken = control_.taken; taken < queued;) {
        const std::string_view blocks = read_whole_blocks(taken, queued);
        store(blocks);
        control_.taken = taken += blocks.size();
    }
    std::string().swap(bytes_);
}

std::string_view BlockStore::read_queue(uint64_t offset, size_t size) {
    if (offset + size <= LocalJournal::queue_front_size) return {local_.queue_front() + offset, size};
    if (bytes_.size() < size) bytes_.resize(size);
    return {bytes_.data(), local_.queue().read_at(offset, bytes_.data(), size)};
}

std::string_view BlockStore::read_whole_blocks(uint64_t taken, uint64_t queued) {
    for (size_t wanted = std::min<uint64_t>(queued - taken, bytes_at_once);;) {
        const std::string_view read = read_queue(taken - control_.queue_start, wanted);
        size_t whole = 0;
        while (whole + sizeof(BlockHeader) <= read.size()) {
            const size_t end = whole + sizeof(BlockHeader) + header_at(read.substr(whole)).size;
            if (end > read.size()) break;
            whole = end;
        }
        if (whole > 0) return read.substr(0, whole);
        if (read.size() < wanted || wanted == queued - taken)
            throw std::system_error(EIO, std::generic_category(), "the journal in memory is damaged");
        wanted = std::min<uint64_t>(queued - taken, 2 * wanted);
    }
}

// Where a sample fell must be found while its records are summed, since they are gone afterwards.
void BlockStore::collect_samples() {
    const size_t earlier = samples_.samples.size();
    if (collect_samples_) collect_samples_(samples_);
    if (!keeps_totals(std::atomic_ref(control_.process.stop))) return;
    for (const totals::TakenSample& sample : std::span(samples_.samples).subspan(earlier)) {
        const auto summing = totals_.find(sample.location);
        (summing != totals_.end() ? summing->second->walker.placer() : placers_[sample.location])
            .await(sample.time.ticks);
    }
}

void BlockStore::store_samples() {
    collect_samples();
    for (auto& [location, totals] : totals_)
        std::ranges::copy(totals->walker.placer().take_places(location), std::back_inserter(samples_.places));
    if (samples_.empty()) return;
    // Times are stored as differences.
    std::ranges::stable_sort(samples_.samples, {},
                             [](const totals::TakenSample& sample) { return sample.time.ticks; });
    std::string block = encode(samples_);
    const BlockHeader header = describe_block(BlockHeader::samples, 0, block, {});
    files_.blocks.write_at(control_.stored, block.insert(0, bytes_of(header)));
    control_.stored += block.size();
    samples_ = {};
}

void BlockStore::store(std::string_view blocks) {
    if (keeps_totals(std::atomic_ref(control_.process.stop))) collect_samples();
    size_t unwritten = 0;
    auto write_until = [&](size_t end) {
        files_.blocks.write_at(control_.stored, blocks.substr(unwritten, end - unwritten));
        control_.stored += end - unwritten;
    };
    for (size_t next = 0; next < blocks.size();) {
        const BlockHeader header = header_at(blocks.substr(next));
        const std::string_view contents = blocks.substr(next + sizeof header, header.size);
        const size_t start = std::exchange(next, next + sizeof header + header.size);
        if (header.location == BlockHeader::definitions) {
            note_definition(contents);
        } else if ((header.location & BlockHeader::totals_flag) != 0) {
            write_until(start);
            unwritten = next;
            add_to_totals(header, contents);
        }
    }
    write_until(blocks.size());
    for (auto& [location, totals] : totals_) {
        if (totals->stored_blocks != totals->blocks) write_totals(location, *totals);
    }
}

void BlockStore::note_definition(std::string_view bytes) try {
    Decoder decoder(bytes);
    if (decoder.number() != CommunicatorDefinition::kind) return;
    const auto communicator = decoder.read<CommunicatorDefinition>();
    store_by_id(peer_groups_, {communicator.id, communicator.peer_group()});
} catch (const Damaged&) {
    // The journal's reader will say so.
}

// Totals cover the whole run, but begin only now, so that a run within its limits pays nothing for them.
BlockStore::Totals& BlockStore::totals_of(uint32_t location, uint32_t sequence) {
    if (const auto found = totals_.find(location); found != totals_.end()) return *found->second;
    std::optional<JournalReader> stored;
    if (sequence > 0 || !knows_earlier_communicators_) stored.emplace(files_.reader());
    if (!knows_earlier_communicators_) {
        peer_groups_.clear();
        for (const CommunicatorDefinition& communicator : stored->contents().mpi.communicators)
            peer_groups_.push_back({communicator.id, communicator.peer_group()});
        knows_earlier_communicators_ = true;
    }
    const JournalReader::Summed summed = stored ? stored->newest_summed(location) : JournalReader::Summed();
    std::unique_ptr<Totals> totals(
        new Totals{totals::TotalsWalker(
                       totals::Accumulator::everything,
                       [this](uint32_t id) { return id < peer_groups_.size() ? peer_groups_[id].group : 0; },
                       summed.blocks > 0 ? Decoder(summed.state).read<totals::State>() : totals::State()),
                   summed.blocks});
    totals->walker.placer() = std::exchange(placers_[location], {});
    for (std::string records; totals->blocks < sequence; ++totals->blocks) {
        ++control_.blocks_summed;
        if (stored->read_records(location, totals->blocks, records)) {
            add_records(totals->walker, records);
        } else {
            totals->walker(Gap{});
        }
    }
    return *totals_.emplace(location, std::move(totals)).first->second;
}

void BlockStore::add_to_totals(const BlockHeader& header, std::string_view records) {
    Totals& totals = totals_of(header.location & ~BlockHeader::totals_flag, header.sequence);
    if (header.sequence < totals.blocks) return;
    totals.blocks = header.sequence + 1;
    totals.written = header.written;
    ++control_.blocks_summed;
    add_records(totals.walker, records);
}

void BlockStore::write_totals(uint32_t location, Totals& totals) {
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
    unneeded = place;
}

void BlockStore::keep_totals() {
    for (auto& [location, totals] : totals_)
        totals->kept_blocks = {totals->kept_blocks[1], totals->stored_blocks};
}

}  // namespace rankscope::journal
