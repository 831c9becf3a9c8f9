#include "writers/journal/journal_reader.hpp"

#include <fcntl.h>

#include <algorithm>

namespace rankscope::journal {
namespace {

using Definitions = decltype(GeneralDefinitions() + MpiDefinitions() + Kinds<IoHandleDefinition>());

struct Gatherer {
    Contents& contents;

    void operator()(ProcessDefinition definition) { contents.process = std::move(definition); }
    void operator()(LocationDefinition definition) { store_by_id(contents.locations, std::move(definition)); }
    void operator()(ModuleDefinition definition) { store_by_id(contents.modules, std::move(definition)); }
    void operator()(SiteDefinition definition) { store_by_id(contents.sites, std::move(definition)); }
    void operator()(IoHandleDefinition definition) {
        store_by_id(contents.io_handles, std::move(definition));
    }
    void operator()(CounterList list) {
        for (const CounterDefinition& counter : list.counters) {
            if (counter.time_enabled_index != 0 && counter.time_enabled_index >= list.counters.size() - 1)
                throw Damaged("a counter refers to what is not defined");
        }
        contents.counters = std::move(list.counters);
    }
    void operator()(CounterSelection definition) { store_by_id(contents.selections, std::move(definition)); }
    void operator()(Note note) { contents.notes.push_back(std::move(note.text)); }
    void operator()(ModuleStamp stamp) { contents.stamps.push_back(stamp); }
    void operator()(Untraced untraced) { contents.untraced.push_back(std::move(untraced)); }
    void operator()(NestedPhase nested) { contents.nested_phases.push_back(nested); }
    void operator()(CpuLoad load) { contents.cpu_load = load; }
    void operator()(auto definition) { contents.mpi.add(std::move(definition)); }
};

// Definitions are small and many, and each read may take a millisecond.
class ReadAhead {
public:
    explicit ReadAhead(const File& file) : file_(file) {}

    std::string_view read(uint64_t offset, size_t size) {
        if (offset < start_ || offset + size > start_ + bytes_.size()) {
            bytes_.resize(std::max<size_t>(size, 32 * 1024));
            bytes_.resize(file_.read_at(start_ = offset, bytes_.data(), bytes_.size()));
        }
        return std::string_view(bytes_).substr(offset - start_, size);
    }

private:
    const File& file_;
    uint64_t start_ = 0;
    std::string bytes_;
};

// The companion reads the system's clock only.
ClockReading reading_at(uint64_t monotonic_ns, const Contents& contents) {
    const ClockReading& last = contents.last_reading;
    if (last.ticks == 0) return last;
    const auto ns = static_cast<int64_t>(monotonic_ns - last.monotonic_ns);
    const double ticks = static_cast<double>(ns) * ticks_per_ns(contents.first_reading, last);
    return {last.ticks + static_cast<int64_t>(ticks), monotonic_ns, last.wall_ns + ns};
}

}  // namespace

JournalReader::JournalReader(const std::filesystem::path& stem)
    : JournalReader(stem, File::open(live_file(stem), O_RDONLY), File::open(blocks_file(stem), O_RDONLY)) {}

JournalReader::JournalReader(const std::filesystem::path& stem, File live, File blocks)
    : live_(std::move(live)), blocks_(std::move(blocks)) {
    // This is written last, so the rest is at least as new.
    LiveFileStart start{};
    live_.read_at(0, &start, sizeof start);
    header_ = start.process;
    copy_ = start.copy;
    if (header_.magic != ProcessHeader::expected_magic) {
        header_ = {};
        header_.version = format_version;
    } else {
        require_version(header_.version, stem);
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
    if (header_.exited != 0) note_reading(header_.exit);
    if (copy_.is_valid()) apply_copy_state();
}

void JournalReader::apply_copy_state() {
    contents_.has_heartbeat = true;
    if (header_.exited != 0) return;
    const ClockReading copied = reading_at(copy_.monotonic_ns, contents_);
    note_reading(copied);
    if (copy_.is_final != 0) return;
    whole_until_ = std::max(copied.ticks, contents_.process.start.ticks);
    if (copy_.error == 0) return;
    header_.failure_ticks = whole_until_;
    if (has_stopped()) return;
    header_.stop = Stop::write_failed;
    header_.stop_errno = copy_.error;
    header_.stop_ticks = whole_until_;
}

void JournalReader::scan_blocks() {
    const uint64_t file_size = blocks_.size();
    ReadAhead file(blocks_);
    for (std::optional<uint64_t> offset = 0; offset && *offset + sizeof(BlockHeader) <= file_size;) {
        BlockHeader header{};
        file.read(*offset, sizeof header).copy(reinterpret_cast<char*>(&header), sizeof header);
        if (header.magic != BlockHeader::expected_magic || header.header_checksum != checksum(header)) {
            offset = find_block(*offset + 1);
            continue;
        }
        const Block block{*offset + sizeof header, header.sequence, header.size, header.contents_checksum};
        offset = block.offset + block.size;
        // A last block that is cut off was still being written. If it was lost instead, the buffer tells.
        if (offset > file_size) break;
        note_reading(header.written);
        if (header.location == BlockHeader::definitions) {
            add_definition(file.read(block.offset, block.size), block.checksum);
        } else if (header.location == BlockHeader::samples) {
            sample_blocks_.push_back(block);
        } else if ((header.location & BlockHeader::totals_flag) != 0) {
            totals_by_location_.emplace(header.location & ~BlockHeader::totals_flag, block);
        } else if (header.location < contents_.locations.size() ||
                   buffer_header(header.location).magic != 0) {
            add_records(header.location, block);
        }
    }
    // A location whose definition was lost still has its records.
    auto locations = static_cast<uint32_t>(std::max(contents_.locations.size(), blocks_by_location_.size()));
    while (buffered_bytes(buffer_header(locations).progress) != 0) ++locations;
    if (contents_.locations.size() < locations) lost_definitions_ = true;
    contents_.locations.resize(locations);
    for (uint32_t id = 0; id < locations; ++id) contents_.locations[id].id = id;
    blocks_by_location_.resize(locations);
}

void JournalReader::add_records(uint32_t location, const Block& block) {
    blocks_by_location_.resize(std::max<size_t>(blocks_by_location_.size(), location + 1));
    std::vector<Block>& blocks = blocks_by_location_[location];
    // A copy that was killed and taken up again may repeat itself.
    if (blocks.empty() || block.sequence > blocks.back().sequence) blocks.push_back(block);
}

JournalReader::Summed JournalReader::summed(uint32_t location) const {
    Summed chosen = newest_summed(location);
    if (whole_until_ == UINT64_MAX) return chosen;
    const uint32_t sequence = spilled_blocks(buffer_header(location).progress);
    if (sequence <= blocks_by_location_[location].size()) return {};
    std::string bytes;
    for (auto [entry, end] = totals_by_location_.equal_range(location); entry != end; ++entry) {
        const Block& block = entry->second;
        if (block.sequence >= sequence && block.sequence < chosen.blocks && read_block(block, bytes))
            chosen = {block.sequence, bytes};
    }
    return chosen;
}

JournalReader::Summed JournalReader::newest_summed(uint32_t location) const {
    Summed newest;
    std::string bytes;
    // The companion may have died while it overwrote one of them.
    for (auto [entry, end] = totals_by_location_.equal_range(location); entry != end; ++entry) {
        if (entry->second.sequence > newest.blocks && read_block(entry->second, bytes))
            newest = {entry->second.sequence, bytes};
    }
    return newest;
}

bool JournalReader::read_samples(size_t block, std::string& bytes) const {
    return read_block(sample_blocks_[block], bytes);
}

void JournalReader::skip_to_the_end() {
    if (header_.failure_ticks == 0) header_.stop = Stop::none;
    totals_by_location_.clear();
    whole_until_ = UINT64_MAX;
    if (copy_.is_valid() && !is_final())
        contents_.mpi.finished = false;  // it may hang after MPI_Finalize too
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
    bytes.resize(block.size);
    return blocks_.read_at(block.offset, bytes.data(), bytes.size()) == bytes.size() &&
           checksum(bytes.data(), bytes.size()) == block.checksum;
}

void JournalReader::add_definition(std::string_view bytes, uint32_t expected_checksum) {
    try {
        if (checksum(bytes.data(), bytes.size()) != expected_checksum)
            throw Damaged("a definition is damaged");
        Decoder decoder(bytes, header_.version);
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
    const uint32_t sequence = spilled_blocks(header.progress);
    const uint32_t size = buffered_bytes(header.progress);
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
    // If the process is still running, the buffer may have been overwritten meanwhile.
    if (spilled_blocks(journal_.buffer_header(location_).progress) != sequence) return gap_ = true;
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
