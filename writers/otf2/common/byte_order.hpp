#pragma once

#include <cstdint>

namespace rankscope::otf2 {

// The second byte of each chunk, and of the anchor file, says in which order its numbers are stored.
constexpr uint8_t little_endian = 0x42;

}  // namespace rankscope::otf2
