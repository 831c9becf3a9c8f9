#pragma once

#include <xxhash.h>

#include <cstdint>

namespace rankscope {

// For tables in memory. Sixty-four bits may stand for the key itself.
template <typename... Words>
[[gnu::always_inline]] inline uint64_t hash_of(Words... words) {
    const uint64_t all[] = {static_cast<uint64_t>(words)...};
    return XXH3_64bits(all, sizeof all);
}

// Handles are mostly aligned addresses, and a robin_map looks at a hash's lowest bits only.
struct HandleHash {
    [[gnu::flatten]] size_t operator()(uint64_t handle) const { return hash_of(handle); }
};

}  // namespace rankscope
