#include "writers/journal/journal_reader.hpp"

#include <fcntl.h>

#include <algorithm>

#include "writers/journal/heartbeat.hpp"

namespace rankscope::journal {
namespace {

using Definitions = decltype(GeneralDefinitions() + MpiDefinitions());

struct Gatherer {
    Contents& contents;

    void operator()(ProcessDefinition definition) { contents.process = std::move(definition); }
    void operator()(LocationDefinition definition) { store_by_id(contents.locations, std::move(definition)); }
    void operator()(ModuleDefinition definition) { store_by_id(contents.modules, std::move(definition)); }
    void operator()(SiteDefinition definition) { store_by_id(contents.sites, std::move(definition)); }
    void operator()(CounterList list) { contents.counters = std::move(list.counters); }
    void operator()(CounterSelection definition) { store_by_id(contents.selections, std::move(definition)); }
    void operator()(Note note) { contents.notes.push_back(std::move(note.text)); }
    void operator()(ModuleStamp stamp) { contents.stamps.push_back(stamp); }
    void operator()(Untraced untraced) { contents.untraced.push_back(std::move(untraced)); }
    void operator()(CpuLoad load) { contents.cpu_load = load; }
    void operator()(auto definition) { contents.mpi.add(std::move(definition)); }
};

// The converter reads the system's clock only.
ClockReading reading_at(uint64_t monotonic_ns, const Contents& contents) {
    const ClockReading& last = contents.last_reading;
    if (last.ticks == 0 || monotonic_ns <= last.monotonic_ns) return last;
    const uint64_t ns = monotonic_ns - last.monotonic_ns;
    const double ticks = static_cast<double>(ns) * ticks_per_ns(contents.first_reading, last);
    return {last.ticks + static_cast<uint64_t>(ticks), monotonic_ns, last.wall_ns + ns};
}

}  // namespace

JournalReader::JournalReader(const std::filesystem::path& stem)
    : live_(File::open(live_file(stem), O_RDONLY)), blocks_(File::open(blocks_file(stem), O_RDONLY)) {
    live_.read_at(0, &header_, sizeof header_);
    if (header_.magic != ProcessHeader::expected_magic) {
        header_ = {};
    } else {
        require_version(header_.version, format_version, stem);
    }
    contents_.directory = stem.parent_path();
    scan_blocks();
    if (contents_.process.ranks == 0) {
        lost_definitions_ = true;
        contents_.process.rank = header_.rank;
        contents_.process.ranks = header_.ranks;
        contents_.process.start.ticks = header_.start_ticks;
    }
    if (contents_.ranks() == 0 || contents_.rank() >= contents_.ranks()) {
        throw Damaged("it does not say which process wrote it");
    }
    const uint64_t heartbeat = Heartbeat::read(live_);
    contents_.has_heartbeat = heartbeat != 0;
    note_reading(header_.exited != 0 ? header_.exit : reading_at(heartbeat, contents_));
}

void JournalReader::scan_blocks() {
    BlockHeader header{};
    for (std::optional<uint64_t> offset = 0;
         offset && blocks_.read_at(*offset, &header, sizeof header) == sizeof header;) {
        if (header.magic != BlockHeader::expected_magic || header.header_checksum != checksum(header)) {
            // A hole is left when the process dies while two threads write.
            offset = find_block(*offset + 1);
            continue;
        }
        const Block block{*offset + sizeof header, header.sequence, header.size, header.contents_checksum};
        note_reading(header.written);
        if (header.location == BlockHeader::definitions) {
            add_definition(block);
        } else if ((header.location & BlockHeader::totals_flag) != 0) {
            totals_by_location_.emplace(header.location & ~BlockHeader::totals_flag, block);
        } else if (buffer_offset(header.location) < live_.size() ||
                   header.location < contents_.locations.size()) {
            blocks_by_location_.resize(std::max<size_t>(blocks_by_location_.size(), header.location + 1));
            blocks_by_location_[header.location].push_back(block);
        }
        offset = block.offset + block.size;
    }
    // A location whose definition was lost still has its records.
    auto locations = static_cast<uint32_t>(std::max(contents_.locations.size(), blocks_by_location_.size()));
    while (static_cast<uint32_t>(buffer_header(locations).progress) != 0) ++locations;
    if (contents_.locations.size() < locations) lost_definitions_ = true;
    contents_.locations.resize(locations);
    for (uint32_t id = 0; id < locations; ++id) contents_.locations[id].id = id;
    blocks_by_location_.resize(locations);
}

JournalReader::Summed JournalReader::summed(uint32_t location) const {
    Summed newest;
    std::string bytes;
    // The process may have died while it overwrote one of them.
    for (auto [entry, end] = totals_by_location_.equal_range(location); entry != end; ++entry) {
        if (entry->second.sequence > newest.blocks && read_block(entry->second, bytes))
            newest = {entry->second.sequence, bytes};
    }
    return newest;
}

void JournalReader::skip_to_the_end() {
    if (header_.failure_ticks == 0) header_.stop = Stop::none;
    totals_by_location_.clear();
    if (lock() == File::Lock::held) contents_.mpi.finished = false;  // it may hang after MPI_Finalize too
    // A call's first record may be in the block before its last.
    for (std::vector<Block>& blocks : blocks_by_location_) {
        if (blocks.size() > 1) blocks.erase(blocks.begin(), blocks.end() - 1);
    }
}

std::optional<uint64_t> JournalReader::find_block(uint64_t from) const {
    const std::string_view magic = bytes_of(BlockHeader::expected_magic);
    char bytes[16384];
    for (;; from += sizeof bytes - magic.size()) {
        const std::string_view read(bytes, blocks_.read_at(from, bytes, sizeof bytes));
        if (const size_t found = read.find(magic); found != std::string_view::npos) return from + found;
        if (read.size() < sizeof bytes) return std::nullopt;
    }
}

bool JournalReader::read_block(const Block& block, std::string& bytes) const {
    if (block.size > buffer_size && block.offset + block.size > blocks_.size()) return false;
    bytes.resize(block.size);
    return blocks_.read_at(block.offset, bytes.data(), bytes.size()) == bytes.size() &&
           checksum(bytes.data(), bytes.size()) == block.checksum;
}

void JournalReader::add_definition(const Block& block) {
    try {
        std::string bytes;
        if (!read_block(block, bytes)) throw Damaged("a definition is damaged");
        Decoder decoder(bytes);
        Gatherer gatherer{contents_};
        Definitions::read(decoder, gatherer);
    } catch (const Damaged&) {
        lost_definitions_ = true;
    }
}

void JournalReader::note_reading(const ClockReading& reading) {
    if (contents_.first_reading.ticks == 0) contents_.first_reading = reading;
    if (reading.ticks > contents_.last_reading.ticks) contents_.last_reading = reading;
}

BufferHeader JournalReader::buffer_header(uint32_t location) const {
    BufferHeader header{};
    const bool whole = live_.read_at(buffer_offset(location), &header, sizeof header) == sizeof header;
    return whole && header.magic == BufferHeader::expected_magic ? header : BufferHeader{};
}

StreamReader::StreamReader(const JournalReader& journal, uint32_t location)
    : journal_(journal), location_(location), buffer_read_(journal.totals_by_location_.contains(location)) {}

StreamReader::StreamReader(const JournalReader& journal, uint32_t location, uint32_t blocks)
    : journal_(journal), location_(location), next_sequence_(blocks) {
    const auto& kept = journal.blocks_by_location_[location];
    while (next_block_ < kept.size() && kept[next_block_].sequence < blocks) ++next_block_;
}

bool StreamReader::load_next_block() {
    const auto& blocks = journal_.blocks_by_location_[location_];
    if (next_block_ == blocks.size()) return load_buffer();

    const JournalReader::Block& block = blocks[next_block_];
    if (std::exchange(next_sequence_, block.sequence) != block.sequence) return gap_ = true;
    ++next_block_;
    ++next_sequence_;
    if (!journal_.read_block(block, bytes_)) return gap_ = true;
    decoder_ = Decoder(bytes_);
    return true;
}

bool StreamReader::load_buffer() {
    if (buffer_read_) return false;
    const BufferHeader header = journal_.buffer_header(location_);
    const auto sequence = static_cast<uint32_t>(header.progress >> 32);
    const auto size = static_cast<uint32_t>(header.progress);
    if (header.magic != 0 && sequence > next_sequence_) {
        next_sequence_ = sequence;
        return gap_ = true;
    }
    buffer_read_ = true;
    if (header.magic == 0 || size > buffer_capacity) return gap_ = true;
    // The process died between spilling this block and starting the next.
    if (sequence < next_sequence_) return false;

    bytes_.resize(size);
    bytes_.resize(journal_.live_.read_at(buffer_offset(location_) + sizeof header, bytes_.data(), size));
    // A thread that is still running may have begun to overwrite the buffer.
    if (journal_.buffer_header(location_).progress >> 32 != sequence) return gap_ = true;
    gap_ = bytes_.size() < size;
    decoder_ = Decoder(bytes_);
    return true;
}

uint64_t StreamReader::last_time(const JournalReader& journal, uint32_t location) {
    StreamReader reader(journal, location, 0);
    reader.next_block_ = std::max<size_t>(journal.blocks_by_location_[location].size(), 1) - 1;
    uint64_t last = journal.contents_.last_reading.ticks;  // the process was alive then
    reader.read_all([&]<typename Record>(const Record& record) {
        if constexpr (Timed<Record>) last = std::max(last, record.time.ticks);
        if constexpr (requires { record.last_return; }) last = std::max(last, record.last_return.value);
    });
    return last;
}

}  // namespace rankscope::journal
