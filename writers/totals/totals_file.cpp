#include "writers/totals/totals_file.hpp"

#include <fcntl.h>

#include <algorithm>

#include "writers/journal/format.hpp"

namespace rankscope::totals {
namespace {

struct FileHeader {
    uint32_t magic = 0x544b5352;
    uint32_t version = journal::format_version;
};

// Stands before each location. One with the id `end_of_file` closes the file.
struct EntryHeader {
    uint64_t id;
    uint32_t size;
    uint32_t checksum;
};
constexpr uint64_t end_of_file = UINT64_MAX;

bool is_consistent(const Location& location) {
    auto is_call = [&](uint32_t call) { return call == none || call < location.calls.size(); };
    auto is_point = [&](Point point) { return point == none || is_call(call_at(point)); };
    return std::all_of(location.segments.begin(), location.segments.end(),
                       [&](const Segment& segment) {
                           return is_point(segment.key.from) && is_point(segment.key.to) &&
                                  is_call(segment.key.inside) && is_call(segment.key.phase) &&
                                  segment.counters.size() == location.counters.size();
                       }) &&
           std::ranges::all_of(location.files,
                               [&](const FileUse& use) { return use.call < location.calls.size(); }) &&
           std::all_of(location.traffic.begin(), location.traffic.end(),
                       [&](const Traffic& traffic) { return traffic.call < location.calls.size(); });
}

}  // namespace

FileWriter::FileWriter(const std::filesystem::path& path)
    : file_(journal::File::open(path, O_WRONLY | O_CREAT | O_EXCL)) {
    append(journal::bytes_of(FileHeader{}));
}

void FileWriter::append(std::string_view bytes) {
    file_.write_at(size_, bytes);
    size_ += bytes.size();
}

void FileWriter::add(Location location) {
    const uint64_t id = location.id;
    const std::string body = journal::encode(std::move(location));
    append(journal::bytes_of(
        EntryHeader{id, static_cast<uint32_t>(body.size()), journal::checksum(body.data(), body.size())}));
    append(body);
}

void FileWriter::finish() {
    append(journal::bytes_of(EntryHeader{end_of_file, 0, 0}));
    file_.close();
}

FileReader::FileReader(const std::filesystem::path& path)
    : path_(path), file_(journal::File::open(path, O_RDONLY)) {
    FileHeader header{0, 0};
    file_.read_at(0, &header, sizeof header);
    if (header.magic != FileHeader{}.magic) refuse();
    journal::require_version(header.version, path);
    version_ = header.version;
    EntryHeader entry{};
    for (uint64_t offset = sizeof header; entry.id != end_of_file; offset += sizeof entry + entry.size) {
        if (file_.read_at(offset, &entry, sizeof entry) != sizeof entry) refuse();
        entries_.push_back({entry.id, offset + sizeof entry, entry.size, entry.checksum});
    }
    std::sort(entries_.begin(), entries_.end(), [](const Entry& a, const Entry& b) { return a.id < b.id; });
}

std::optional<Location> FileReader::read(uint64_t id) const try {
    const auto entry = std::partition_point(entries_.begin(), entries_.end(),
                                            [&](const Entry& each) { return each.id < id; });
    if (id == end_of_file || entry->id != id) return std::nullopt;
    std::string body(entry->size, '\0');
    file_.read_at(entry->offset, body.data(), body.size());
    if (journal::checksum(body.data(), body.size()) != entry->checksum) refuse();
    auto location = journal::Decoder(body, version_).read<Location>();
    if (location.id != id || !is_consistent(location)) refuse();
    return location;
} catch (const journal::Damaged&) {
    refuse();
}

void FileReader::refuse() const {
    throw std::runtime_error(path_.string() + " is damaged");
}

}  // namespace rankscope::totals
