#include "writers/journal/format.hpp"

#include <xxhash.h>

#include <system_error>

namespace rankscope::journal {

std::string stop_cause(const ProcessHeader& header) {
    if (header.stop == Stop::out_of_memory) return "the tracer ran out of memory";
    return "the journal could not be written: " + std::generic_category().message(header.stop_errno);
}

uint32_t checksum(const void* bytes, size_t size) {
    return static_cast<uint32_t>(XXH3_64bits(bytes, size));
}

}  // namespace rankscope::journal
