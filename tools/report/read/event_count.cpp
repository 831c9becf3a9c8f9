#include "tools/report/read/event_count.hpp"

#include <endian.h>
#include <fcntl.h>

#include "writers/journal/file.hpp"
#include "writers/otf2/common/byte_order.hpp"
#include "writers/otf2/common/event_file.hpp"

namespace rankscope::report {
namespace {

struct [[gnu::packed]] ChunkHeader {
    uint8_t id;
    uint8_t byte_order;
    uint64_t first_event;
    uint64_t last_event;  // counted from 1
};

}  // namespace

// Other tracers name the directory otherwise, but always after the anchor file.
std::filesystem::path event_file(const Definitions& definitions, uint64_t location) {
    return std::filesystem::path(definitions.anchor).replace_extension() /
           otf2::event_file("", location).filename();
}

std::optional<uint64_t> events_in_file(const Definitions& definitions, uint64_t location) {
    const journal::File file = journal::File::try_open(event_file(definitions, location), O_RDONLY);
    const uint64_t chunk = definitions.event_chunk_size;
    if (!file || file.size() == 0 || chunk == 0) return std::nullopt;
    ChunkHeader header{};
    if (file.read_at((file.size() - 1) / chunk * chunk, &header, sizeof header) < sizeof header)
        return std::nullopt;
    return header.byte_order == otf2::little_endian ? le64toh(header.last_event) : be64toh(header.last_event);
}

}  // namespace rankscope::report
