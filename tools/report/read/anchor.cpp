#include "tools/report/read/anchor.hpp"

#include <endian.h>
#include <fcntl.h>

#include <cstring>

#include "tools/report/model/definitions.hpp"
#include "writers/journal/file.hpp"
#include "writers/otf2/common/byte_order.hpp"
#include "writers/run/archive_files.hpp"

namespace rankscope::report {
namespace {

// Three strings follow it: the machine, the creator and a description. Then come the properties.
struct AnchorHeader {
    uint8_t id;
    uint8_t byte_order;
    char magic[5];
    uint8_t format;  // the first had no properties
    uint8_t versions_and_sizes[38];
};

}  // namespace

std::string find_anchor(const std::filesystem::path& path) {
    if (!exists(path)) throw std::runtime_error(path.string() + " does not exist");
    if (!is_directory(path)) return path;
    if (exists(path / archive_files::anchor)) return path / archive_files::anchor;
    std::vector<std::string> anchors;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.path().extension() == ".otf2") anchors.push_back(entry.path());
    }
    if (anchors.size() == 1) return anchors[0];
    throw std::runtime_error(path.string() + (anchors.empty() ? " holds no OTF2 archive (no .otf2 file)"
                                                              : " holds several .otf2 files; name one"));
}

void check_count_of_properties(const std::string& anchor) {
    const journal::File file = journal::File::try_open(anchor, O_RDONLY);
    AnchorHeader header{};
    if (!file || file.read_at(0, &header, sizeof header) < sizeof header) return;
    if (std::memcmp(header.magic, "OTF2", sizeof header.magic) != 0 || header.format < 2) return;

    const std::string bytes = file.read_all();
    size_t offset = sizeof header;
    for (int strings = 0; strings < 3; ++strings) {
        const size_t end = bytes.find('\0', offset);
        if (end == std::string::npos) return;
        offset = end + 1;
    }
    uint32_t count = 0;
    bytes.copy(reinterpret_cast<char*>(&count), sizeof count, offset);
    count = header.byte_order == otf2::little_endian ? le32toh(count) : be32toh(count);
    // A property is two strings, of at least a byte each.
    if (count > (bytes.size() - offset) / 2) throw Damage("it counts more properties than it can hold");
}

}  // namespace rankscope::report
