#include "writers/journal/format.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <system_error>

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

void require_version(uint32_t version, const std::filesystem::path& file) {
    if (version >= 1 && version <= format_version) return;
    throw std::runtime_error(fmt::format("{} is in format {}, and this rankscope reads formats up to {}",
                                         file.string(), version, format_version));
}

double ticks_per_ns(const ClockReading& first, const ClockReading& last) {
    if (last.monotonic_ns <= first.monotonic_ns || last.ticks <= first.ticks) return 1;
    return static_cast<double>(last.ticks - first.ticks) /
           static_cast<double>(last.monotonic_ns - first.monotonic_ns);
}

std::string stop_cause(Stop reason, int error) {
    switch (reason) {
        case Stop::out_of_memory:
            return "the tracer ran out of memory";
        case Stop::interrupted:
            return "a signal handler jumped out of the tracer";
        case Stop::size_limit:
            return "the trace reached its size limit (limits.rank_mib and limits.job_mib in the config)";
        case Stop::file_size_limit:
            return "the trace reached the limit on the size of a file (ulimit -f)";
        case Stop::disk_nearly_full:
            return "the disk was nearly full";
        default:
            if (error == ETIME) return "the file system did not keep up with the journal";
            return "the journal could not be written: " + std::generic_category().message(error);
    }
}

uint32_t checksum(const void* bytes, size_t size) {
    return static_cast<uint32_t>(XXH3_64bits(bytes, size));
}

BlockHeader describe_block(uint32_t location, uint32_t sequence, std::string_view contents,
                           ClockReading written) {
    BlockHeader header{BlockHeader::expected_magic,
                       location,
                       sequence,
                       static_cast<uint32_t>(contents.size()),
                       written,
                       checksum(contents.data(), contents.size()),
                       0};
    header.header_checksum = checksum(header);
    return header;
}

}  // namespace rankscope::journal
